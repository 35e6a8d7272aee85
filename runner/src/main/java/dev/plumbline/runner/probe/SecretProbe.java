package dev.plumbline.runner.probe;

import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.resolve.SecretUses;
import dev.plumbline.shape.Located;
import dev.plumbline.text.Spelling;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Whether each variable that is to hold a secret is set. No value is kept or shown. */
final class SecretProbe {
  private SecretProbe() {}

  static void check(Visit visit, List<Located<HostedProvider>> providers) {
    Set<VariableName> seen = new HashSet<>();
    for (Located<VariableName> secret : SecretUses.of(visit.intent(), providers)) {
      if (visit.seesSite("secrets")
          && visit.host().setting(secret.value().text()).isEmpty()
          && seen.add(secret.value())) {
        // A plan holds only the name, so it can be made without the value.
        visit
            .findings()
            .report(
                visit.purpose() == Purpose.CHECK ? Code.SECRET_UNSET : Code.SECRET_PENDING,
                secret.place(),
                "the variable `{}` is {}",
                secret.value(),
                visit.host().variable(secret.value().text()).isPresent() ? "empty" : "not set")
            .help(
                "{}",
                Spelling.didYouMean(
                        secret.value().text(),
                        new TreeSet<>(visit.host().environment().keySet())
                            .stream().filter(name -> !name.equals(secret.value().text())).toList())
                    .orElse("export it in the shell that you submit from"));
      }
    }
  }
}
