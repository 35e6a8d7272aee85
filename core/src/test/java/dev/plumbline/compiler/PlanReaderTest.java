package dev.plumbline.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.diagnostics.Span;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.Trees;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PlanReaderTest {
  private static final Node PLAN = ResolvedPlan.SHAPE.write(Scenario.EVERYTHING.plan());

  /**
   * What a plan takes from its inputs unchanged, so that no other part of it can vouch for them.
   */
  private static final Pattern GIVEN =
      Pattern.compile(
          "/(package_version|submission/.*|retry/.*|output/.*|pins/.*|hosted_model_providers/.*|array_tasks/max_concurrent"
              + "|(authored_config|client/dependency_lock)/sha256|.*/authored/.*|selected_profile/(catalog|cluster).*"
              + "|deployments/\\d/image/(path|inspection/(inspector_version|inspection/.*)))");

  private static Result<StoredPlan> read(Node plan) {
    return PlanReader.read(Scenario.source("plan.json", plan));
  }

  @Test
  void changingAnyDerivedValueIsNoticed() {
    List<String> missed = new ArrayList<>();
    int tried = 0;
    for (var value : Trees.values(PLAN).entrySet()) {
      Node changed = changed(value.getValue());
      if (changed != null && !GIVEN.matcher(value.getKey()).matches()) {
        tried++;
        if (read(Trees.with(PLAN, value.getKey(), changed)).value().isPresent()) {
          missed.add(value.getKey());
        }
      }
    }
    assertThat(missed).isEmpty();
    assertThat(tried).isGreaterThan(200);
  }

  private static Node changed(Node node) {
    return switch (node) {
      case Node.Int number -> Node.of(number.value().longValue() + 1);
      case Node.Real number -> Node.of(number.value() / 2 + 0.01);
      case Node.Bool bool -> Node.of(!bool.value());
      case Node.Text text ->
          Node.of(
              text.text().substring(0, text.text().length() - 1)
                  + (text.text().endsWith("a") ? "b" : "a"));
      case Node.Sequence list ->
          list.items().isEmpty()
              ? null
              : new Node.Sequence(list.items().subList(1, list.items().size()), Span.START);
      default -> null;
    };
  }

  @Test
  void noEditEverThrows() {
    for (String pointer : Trees.values(PLAN).keySet()) {
      for (Node value :
          Arrays.asList(
              null, Node.Null.VALUE, Node.of(0), Node.of(Integer.MAX_VALUE), Node.of("/a"))) {
        Source edited = Scenario.source("plan.json", Trees.with(PLAN, pointer, value));
        PlanReader.read(edited)
            .value()
            .ifPresent(
                stored -> assertThat(Scenario.bytes(stored.plan())).isEqualTo(edited.bytes()));
      }
    }
  }

  @Test
  void onlyTheExactBytesAreAPlan() {
    String text = Canonical.PRETTY.text(PLAN);

    assertThat(
            List.of(
                Trees.json(PLAN),
                text.strip(),
                text + "\n",
                text.replace("\n", "\r\n"),
                text.replace("ü", "\\u00fc"),
                text.replace("\"shard_index\": 1", "\"shard_index\": 1, \"shard_index\": 1")))
        .allSatisfy(other ->
            assertThat(Scenario.errors(PlanReader.read(Source.of("plan.json", other))))
                .containsExactly(Code.PLAN_BYTES));
  }

  @Test
  void credentialSlippedIntoAPlanIsRefused() {
    assertThat(
            Scenario.errors(
                read(Trees.with(PLAN, "/submission/comment", Node.of("sk-" + "a".repeat(20))))))
        .containsExactly(Code.CREDENTIAL);
  }

  @Test
  void idThatLooksLikeATokenByChanceIsFine() {
    assertThat(
            read(ResolvedPlan.SHAPE.write(Scenario.EVERYTHING.run("/name", "sk-questions").plan()))
                .diagnostics())
        .isEmpty();
  }

  @Test
  void providersAndPinsMustBeThoseInUse() {
    assertThat(
            Scenario.errors(
                read(Trees.with(PLAN, "/hosted_model_providers/0/name", Node.of("other")))))
        .containsExactly(Code.PLAN_ALIASES);
    assertThat(
            Scenario.errors(
                read(Trees.with(PLAN, "/pins/other", Trees.at(PLAN, "/pins/org~1embedder")))))
        .containsExactly(Code.LOCK_PINS);
  }

  @Test
  void policyLocksNobodyOutOfAStoredPlan() {
    String arguments = "[--max-model-len, '8192', --gpu-memory-utilization, '90']";
    assertThat(Scenario.EVERYTHING.run("/deployments/0/server/extra_args", arguments).errors())
        .containsExactly(Code.GPU_MEMORY);
    assertThat(
            read(Trees.with(
                    PLAN, "/deployments/0/authored/server/extra_args", Trees.yaml(arguments)))
                .value())
        .isPresent();
  }
}
