package dev.plumbline.benchmark;

import dev.plumbline.config.Benchmark;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.RunConfig;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Repeats;
import dev.plumbline.text.Spelling;
import java.util.List;

/** The rules of a benchmark file that involve more than one value. */
final class BenchmarkChecks {
  private BenchmarkChecks() {}

  static void check(Located<Benchmark> file, Located<RunConfig> base, Findings findings) {
    List<Located<Benchmark.Layout>> layouts =
        file.items("deployment_cases", Benchmark::deploymentCases);
    distinct("the value", file.items("concurrency_values", Benchmark::concurrencyValues), findings);
    distinct(
        "the name",
        layouts.stream().map(layout -> layout.part("name", Benchmark.Layout::name)).toList(),
        findings);
    if (file.value().modelAliases() instanceof Benchmark.Aliases.Listed(List<String> names)) {
      List<Located<String>> aliases = Located.each(names, file.at("model_aliases"));
      distinct("the alias", aliases, findings);
      aliases.forEach(alias -> deployed(alias.value(), alias.place(), base, findings));
    } else if (base.value().deployments().isEmpty()) {
      findings
          .report(
              Code.BENCHMARK_ALIAS,
              file.at("model_aliases"),
              "the base run has no deployment whose concurrency could vary")
          .given(base.at("deployments"))
          .help("add a deployment to the base run");
    }
    layouts.forEach(layout ->
        layout
            .value()
            .deployments()
            .keySet()
            .forEach(alias -> deployed(alias, layout.at("deployments", alias), base, findings)));
    if (file.value().recordPolicy() instanceof Benchmark.RecordPolicy.Adaptive policy
        && policy.maxRecords() < policy.baseRecords()) {
      findings
          .report(
              Code.RANGE,
              file.at("record_policy", "max_records"),
              "`max_records` is {}, which is below the {} of `base_records`",
              policy.maxRecords(),
              policy.baseRecords())
          .given(file.at("record_policy", "base_records"))
          .help("raise `max_records`, or lower `base_records`");
    }
  }

  private static void deployed(
      String alias, Place place, Located<RunConfig> base, Findings findings) {
    List<String> known = base.value().deployments().stream().map(Deployment::modelAlias).toList();
    if (!known.contains(alias)) {
      findings
          .report(Code.BENCHMARK_ALIAS, place, "the base run has no deployment of `{}`", alias)
          .given(base.at("deployments"))
          .help(
              "{}",
              known.isEmpty()
                  ? "add a deployment to the base run"
                  : Spelling.suggest(alias, known, "use"));
    }
  }

  private static <T> void distinct(String what, List<Located<T>> values, Findings findings) {
    Repeats repeats = new Repeats(Code.BENCHMARK_REPEAT, what, "keep one of them", findings);
    values.forEach(each -> repeats.see(String.valueOf(each.value()), each.place()));
  }
}
