package dev.plumbline.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.benchmark.RunDocument;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Strictness;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.Trees;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyOrderTest {
  private static final String COLUMN = "/builder/inline/columns/0";
  private static final String ORDER = "/builder/key_order";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "output_format      | {properties: {reasoning: {}, answer: {}}} | {\"/columns/0/output_format/properties\":[\"reasoning\",\"answer\"]}",
        "conditional_params | {'age > 65': {}, 'age > 18': {}}          | {\"/columns/0/conditional_params\":[\"age > 65\",\"age > 18\"]}",
        "scores             | [{options: {poor: a, good: b}}]           | {\"/columns/0/scores/0/options\":[\"poor\",\"good\"]}",
        "scores             | [{options: {1: a, 2: b}}]                 | {\"/columns/0/scores/0/options\":[1,2]}"
      })
  void orderThatChangesTheRowsIsInThePlan(String key, String value, String expected) {
    ResolvedPlan plan = yaml(Scenario.EVERYTHING.run(COLUMN + "/" + key, value));
    assertThat(Trees.json(plan.builder().keyOrder())).isEqualTo(expected);
    assertThat(PlanReader.read(new Source("plan.json", Scenario.bytes(plan))).diagnostics())
        .isEmpty();
  }

  @Test
  void reorderingIsANewRunOnlyWhereOrderHasAMeaning() {
    String schema = COLUMN + "/output_format";
    String body = "/builder/inline/model_configs/0/inference_parameters";
    assertThat(yaml(Scenario.EVERYTHING.run(schema, "{a: 1, b: 2}")).builder().keyOrder()).isNull();
    assertThat(yaml(Scenario.EVERYTHING.run(schema, "{b: 2, a: 1}")).runId())
        .isNotEqualTo(yaml(Scenario.EVERYTHING.run(schema, "{a: 1, b: 2}")).runId());
    assertThat(yaml(Scenario.EVERYTHING.run(body, "{extra_body: {top_k: 1, min_p: 0}}")).runId())
        .isEqualTo(
            yaml(Scenario.EVERYTHING.run(body, "{extra_body: {min_p: 0, top_k: 1}}")).runId());
  }

  @Test
  void withoutPinsThePlanKeepsTheBytesOfDds() {
    Scenario unpinned = Scenario.EVERYTHING.lock("/pins", null);
    assertThat(Scenario.bytes(yaml(unpinned.run(COLUMN + "/output_format", "{b: 2, a: 1}"))))
        .isEqualTo(Scenario.bytes(yaml(unpinned.run(COLUMN + "/output_format", "{a: 1, b: 2}"))));
  }

  @Test
  void storedOrderMustListTheBuildersKeys() {
    Node plan =
        ResolvedPlan.SHAPE.write(
            yaml(Scenario.EVERYTHING.run(COLUMN + "/output_format", "{b: 2, a: 1}")));
    Node edited = Trees.with(plan, ORDER, Trees.yaml("{/columns/0/output_format: [b, c]}"));
    assertThat(Scenario.errors(PlanReader.read(Scenario.source("plan.json", edited))))
        .containsExactly(Code.PLAN_BUILDER);
  }

  @Test
  void benchmarksCopyOfARunFileKeepsTheOrder() {
    RunDocument run =
        new RunDocument(
            (Node.Mapping)
                Scenario.EVERYTHING.run(COLUMN + "/scores", "[{options: {2: a, 1: b}}]").run());
    Place stored =
        Loader.json(
            Scenario.source("benchmark.json", RunDocument.SHAPE.write(run)), new Findings());
    assertThat(
            flow(
                Trees.at(
                    RunDocument.SHAPE
                        .read(stored, Strictness.STORED, new Findings())
                        .value()
                        .tree(),
                    COLUMN + "/scores/0/options")))
        .isEqualTo("{2: \"a\", 1: \"b\"}");
  }

  /** A scenario's own files are JSON with sorted keys. */
  private static ResolvedPlan yaml(Scenario scenario) {
    return Scenario.compile(
            Source.of("run.yaml", flow(scenario.run())),
            Scenario.source("profile.json", scenario.profile()),
            Scenario.source("lock.json", scenario.lock()),
            Options.NONE)
        .orElseThrow()
        .plan();
  }

  private static String flow(Node node) {
    return switch (node) {
      case Node.Mapping object ->
          object.entries().stream()
              .map(entry -> flow(entry.key()) + ": " + flow(entry.value()))
              .collect(Collectors.joining(", ", "{", "}"));
      case Node.Sequence list ->
          list.items().stream().map(KeyOrderTest::flow).collect(Collectors.joining(", ", "[", "]"));
      case Node.Scalar _ -> Trees.json(node);
    };
  }
}
