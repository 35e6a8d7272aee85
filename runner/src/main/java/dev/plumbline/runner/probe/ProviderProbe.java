package dev.plumbline.runner.probe;

import dev.plumbline.checks.FactChecks;
import dev.plumbline.checks.SecretScan;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.runner.files.Sources;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Strictness;
import dev.plumbline.text.Spelling;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Finds the hosted providers that a run uses, where Data Designer keeps them. */
final class ProviderProbe {
  private ProviderProbe() {}

  static List<Located<HostedProvider>> of(Visit visit, SecretScan secrets) {
    Intent intent = visit.intent();
    Map<String, Located<String>> wanted = intent.aliasesByProvider();
    if (wanted.isEmpty()
        || !intent.inEveryDeployment("model_alias").stream().allMatch(visit.findings()::trusts)) {
      return List.of();
    }
    Path file =
        visit
            .host()
            .folder("DATA_DESIGNER_HOME", ".data-designer")
            .orElse(Path.of(".data-designer"))
            .resolve("model_providers.yaml");
    if (Files.notExists(file) && !visit.seesSite("providers")) {
      return List.of();
    }
    Place list = read(visit, file).at("providers");
    List<Located<HostedProvider>> used = new ArrayList<>();
    wanted.forEach((name, alias) -> {
      List<Place> entries =
          list.items().stream().filter(entry -> name.equals(entry.at("name").string())).toList();
      if (entries.size() == 1) {
        secrets.check(entries.getFirst());
        Located<HostedProvider> provider =
            HostedProvider.SHAPE.read(entries.getFirst(), Strictness.AUTHORED, visit.findings());
        FactChecks.provider(provider, intent, visit.findings());
        secrets.provider(provider.place());
        used.add(provider);
      } else {
        visit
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

  private static Place read(Visit visit, Path file) {
    if (Files.notExists(visit.host().resolve(file))) {
      return Place.nowhere();
    }
    Result<Source> source = Sources.readRegular(visit.host(), file, Limits.FILE);
    source.diagnostics().forEach(visit.findings()::add);
    return source
        .value()
        .map(text -> Loader.authored(text, visit.findings()))
        .orElseGet(() -> Loader.unread(file.toString(), visit.findings()));
  }
}
