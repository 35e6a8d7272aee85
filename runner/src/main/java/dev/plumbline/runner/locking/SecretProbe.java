package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.checks.SecretScan;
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
 * Whether each variable that is to hold a secret is set, and its value is in no file. No value is
 * kept or shown.
 */
final class SecretProbe {
  private SecretProbe() {}

  static void check(ProbeContext probe, List<Located<HostedProvider>> providers, SecretScan scan) {
    List<Located<VariableName>> uses = SecretUses.of(probe.intent(), providers);
    requireSet(probe, uses);
    Intent intent = probe.intent();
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
            probe
                .host()
                .setting(name)
                .ifPresent(value -> files.forEach(file -> scan.valueOf(name, value, file))));
  }

  private static void requireSet(ProbeContext probe, List<Located<VariableName>> uses) {
    Set<VariableName> seen = new HashSet<>();
    for (Located<VariableName> secret : uses) {
      if (probe.canSeeCluster("secrets")
          && probe.host().setting(secret.value().text()).isEmpty()
          && seen.add(secret.value())) {
        // A plan holds only the name, so it can be made without the value.
        probe
            .findings()
            .report(
                probe.purpose() == Purpose.CHECK ? Code.SECRET_UNSET : Code.SECRET_PENDING,
                secret.place(),
                "the variable `{}` is {}",
                secret.value(),
                probe.host().variable(secret.value().text()).isPresent() ? "empty" : "not set")
            .help(
                "{}",
                Spelling.didYouMean(
                        secret.value().text(),
                        new TreeSet<>(probe.host().environment().keySet())
                            .stream().filter(name -> !name.equals(secret.value().text())).toList())
                    .orElse("export it in the shell that you submit from"));
      }
    }
  }
}
