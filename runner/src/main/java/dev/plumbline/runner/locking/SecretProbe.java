package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.checks.secrets.SecretScan;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.SecretUses;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Spelling;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Checks that each secret's variable is set, and that its value appears in no file. No value is
 * stored or shown.
 */
final class SecretProbe {
  private SecretProbe() {}

  static void check(
      ProbeContext context, List<Located<HostedProvider>> providers, SecretScan scan) {
    List<Located<VariableName>> uses = SecretUses.of(context.intent(), providers);
    requireSet(context, uses);
    Intent intent = context.intent();
    List<Place> files =
        new ArrayList<>(
            List.of(
                requireNonNullElse(intent.deploymentList().parent(), Place.nowhere()),
                intent.profile().place()));
    Stream.ofNullable(intent.builder()).map(Builder::root).forEach(files::add);
    providers.forEach(provider -> files.add(provider.place()));
    Stream.of(
            uses.stream().map(use -> use.value().text()),
            intent.client().value().dependencies().indexCredentials().values().stream()
                .map(secret -> secret.environment().text()),
            Stream.of("HF_TOKEN"))
        .flatMap(names -> names)
        .distinct()
        .forEach(name ->
            context
                .host()
                .setting(name)
                .ifPresent(value -> files.forEach(file -> scan.valueOf(name, value, file))));
  }

  private static void requireSet(ProbeContext context, List<Located<VariableName>> uses) {
    Set<VariableName> seen = new HashSet<>();
    for (Located<VariableName> secret : uses) {
      if (context.canSeeCluster("secrets")
          && context.host().setting(secret.value().text()).isEmpty()
          && seen.add(secret.value())) {
        // A plan contains only the name, so it can be made without the value.
        context
            .findings()
            .report(
                context.purpose() == Purpose.CHECK ? Code.SECRET_UNSET : Code.SECRET_PENDING,
                secret.place(),
                "the variable `{}` is {}",
                secret.value(),
                context.host().variable(secret.value().text()).isPresent() ? "empty" : "not set")
            .help(
                "{}",
                Spelling.didYouMean(
                        secret.value().text(),
                        new TreeSet<>(context.host().environment().keySet())
                            .stream().filter(name -> !name.equals(secret.value().text())).toList())
                    .orElse("export it in the shell that you submit from"));
      }
    }
  }
}
