package dev.plumbline.benchmark;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Benchmark;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.ModelConcurrency;
import dev.plumbline.config.RunConfig;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * One trial: a layout at one concurrency.
 *
 * @param sized the base run with only the layout and the concurrency changed
 * @param causes for each value that the benchmark file sets, its location in that file
 */
public record Case(
    String id, int concurrency, long records, RunDocument sized, Map<String, Place> causes) {

  /** All cases, in the same order as in DDS. The base run has passed its own checks. */
  static List<Case> allOf(
      Located<Benchmark> file, Located<RunConfig> base, List<String> allAliases) {
    List<String> aliases = base.value().deployments().stream().map(Deployment::modelAlias).toList();
    List<String> varied =
        file.value().modelAliases() instanceof Benchmark.Aliases.Listed(List<String> names)
            ? names
            : aliases;
    List<Case> cases = new ArrayList<>();
    for (Located<Integer> concurrency :
        file.items("concurrency_values", Benchmark::concurrencyValues)) {
      for (Located<Benchmark.Layout> layout :
          file.items("deployment_cases", Benchmark::deploymentCases)) {
        Map<String, Place> causes = new LinkedHashMap<>();
        varied.forEach(alias ->
            causes.put(
                "/invocation/model_concurrency/" + Place.escape(alias), concurrency.place()));
        for (String alias : layout.value().deployments().keySet()) {
          for (String key :
              List.of(
                  "resources/nodes", "topology/nodes_per_replica", "topology/tensor_parallel")) {
            causes.put(
                "/deployments/" + aliases.indexOf(alias) + "/" + key,
                layout.at("deployments", alias, key.substring(key.indexOf('/') + 1)));
          }
        }
        causes.values().removeIf(place -> !place.isSet());
        RunDocument sized = RunDocument.of(base);
        if (base.value().invocation().concurrency() instanceof ModelConcurrency.Requests all) {
          // The varied aliases get their own number, so the others must each repeat the setting.
          for (String alias :
              allAliases.stream()
                  .filter(each ->
                      base.value().deployments().stream()
                          .noneMatch(deployment -> deployment.alsoServes().contains(each)))
                  .toList()) {
            sized =
                sized.with(
                    "/invocation/model_concurrency/" + Place.escape(alias),
                    ModelConcurrency.SHAPE.write(all));
          }
        }
        for (Map.Entry<String, Place> cause : causes.entrySet()) {
          Node value = requireNonNull(cause.getValue().node());
          sized =
              sized.with(
                  cause.getKey(),
                  value instanceof Node.Int number
                      ? Node.of(number.value().longValue())
                      : Node.of(cause.getValue().spelling()));
        }
        cases.add(
            new Case(
                layout.value().name() + "-c" + concurrency.value(),
                concurrency.value(),
                file.value().recordPolicy().recordsAt(concurrency.value()),
                sized,
                causes));
      }
    }
    return cases;
  }

  /**
   * The case's run file. A retry starts from the beginning, because a resumed attempt would measure
   * only part of the work.
   */
  Source trial() {
    return sized
        .without("output")
        .without("array_tasks")
        .withoutTarget()
        .renamed(id)
        .with("/invocation/num_records", Node.of(records))
        .with("/invocation/resume", Node.of("never"))
        .as(id + ".json");
  }
}
