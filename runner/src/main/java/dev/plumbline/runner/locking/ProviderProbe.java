package dev.plumbline.runner.locking;

import dev.plumbline.checks.invariants.FactChecks;
import dev.plumbline.checks.secrets.SecretScan;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.lock.Lock;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Strictness;
import dev.plumbline.text.Spelling;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds the hosted providers that a run uses, where Data Designer keeps them. */
final class ProviderProbe {
  private ProviderProbe() {}

  static List<Located<HostedProvider>> of(ProbeContext context, SecretScan secrets) {
    Intent intent = context.intent();
    Map<String, Located<String>> wanted = new LinkedHashMap<>(intent.aliasesByProvider());
    // An unused provider stays in a lock that has it, since the run's id depends on it.
    List<String> locked =
        context.previous().map(Lock::hostedModelProviders).orElse(List.of()).stream()
            .map(HostedProvider::name)
            .toList();
    wanted.keySet().removeIf(name -> !intent.usesProvider(name) && !locked.contains(name));
    if (wanted.isEmpty()
        || !intent.placesOfAliases().stream().allMatch(context.findings()::isValid)) {
      return List.of();
    }
    Path file =
        context
            .host()
            .folder("DATA_DESIGNER_HOME", ".data-designer")
            .orElse(Path.of(".data-designer"))
            .resolve("model_providers.yaml");
    if (Reads.isMissing(file) && !context.canSeeCluster("providers")) {
      return List.of();
    }
    Place list = read(context, file).at("providers");
    List<Located<HostedProvider>> used = new ArrayList<>();
    wanted.forEach((name, alias) -> {
      List<Place> entries =
          list.items().stream().filter(entry -> name.equals(entry.at("name").string())).toList();
      if (entries.size() == 1) {
        secrets.check(entries.getFirst());
        Located<HostedProvider> provider =
            HostedProvider.SHAPE.read(entries.getFirst(), Strictness.AUTHORED, context.findings());
        FactChecks.provider(provider, intent, context.findings());
        secrets.provider(provider.place());
        used.add(provider);
      } else {
        context
            .findings()
            .report(
                Code.HOSTED_PROVIDER,
                alias.place(),
                "`{}` has no deployment, so it is hosted, but `{}` has {} named `{}`",
                alias.value(),
                file,
                entries.isEmpty() ? "no provider" : entries.size() + " providers",
                name)
            .given(list)
            .help(
                "{}",
                entries.isEmpty()
                    ? Spelling.didYouMean(name, Builder.byName(list, "name").keySet())
                        .orElse("add a deployment for the alias, or the provider to that file")
                    : "keep one provider of that name");
      }
    });
    return used;
  }

  private static Place read(ProbeContext context, Path file) {
    if (Reads.isMissing(context.host().resolve(file))) {
      return Place.nowhere();
    }
    Result<Source> source = Sources.readRegular(context.host(), file, Limits.FILE);
    source.diagnostics().forEach(context.findings()::add);
    return source
        .value()
        .map(text -> Loader.authored(text, context.findings()))
        .orElseGet(() -> Loader.unread(file.toString(), context.findings()));
  }
}
