package dev.plumbline.reuse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.checks.policy.builder.TemplateVariables;
import dev.plumbline.compiler.PlanReader;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.keep.Texts;
import dev.plumbline.lock.ColumnGraph;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.platform.Platform;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.Trees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ReuseChoiceTest {
  private static final String COLUMNS = "/builder/inline/columns";
  private static final String PIN = "{sha256: '" + "d".repeat(64) + "'}";
  private static final ArtifactReference FILE =
      new ArtifactReference(new AbsolutePath("/old/rows.parquet"), Sha256.of(new byte[0]));
  private static final Scenario BASE =
      Scenario.EVERYTHING
          .run(
              COLUMNS,
              """
              - {name: age, column_type: sampler, sampler_type: uniform, params: {low: 1, high: 90}, drop: true}
              - {name: who, column_type: sampler, sampler_type: person, params: {locale: en_US}}
              - {name: question, column_type: llm-text, model_alias: writer, prompt: "Ask for a verdict on {{ topic }}", with_trace: last_message}
              - {name: answer, column_type: llm-text, model_alias: critic, prompt: "{{ question__trace }}", tool_alias: search}
              - name: verdict
                column_type: llm-judge
                model_alias: judge
                prompt: "Grade it"
                system_prompt: "{{ answer }}"
                skip: {when: "{{ age > 80 }}"}
                scores: [{name: fit, description: Fit, options: {1: poor, 2: good}}]
              - {name: vector, column_type: embedding, model_alias: embedder, target_column: question}
              """)
          .run(
              "/builder/inline/constraints",
              "[{target_column: age, operator: lt, rhs: 85, constraint_type: scalar_inequality}]")
          .run(
              "/builder/inline/model_configs/0/inference_parameters",
              "{temperature: 0.5, max_tokens: 100, timeout: 60, max_parallel_requests: 4}")
          .run("/deployments/1/server/extra_args", "[--chat-template, /store/models/t.jinja]")
          .cluster(
              "/container_mounts",
              "[{source: /project, target: /project}, {source: /store/models, target: /models}]")
          .lock("/executables", "{serve: /opt/bin/serve}")
          .lock(
              "/extra_pins",
              "{/store/models/t.jinja: PIN, /opt/bin/serve: PIN, /store/assets/datasets/en_US.parquet: PIN}"
                  .replace("PIN", PIN));
  private static final String ALL = "age who question answer verdict vector";
  private static final String FROM_QUESTION = "question answer verdict vector";

  /**
   * What an edit at each place costs. The first pattern that matches counts, and every value of the
   * run file must match one.
   */
  private static final List<Map.Entry<String, String>> COSTS =
      List.of(
          Map.entry(".*/(drop|timeout|max_parallel_requests)", ""),
          Map.entry(COLUMNS + "/[01]/.*|/builder/inline/constraints/.*", "age who verdict"),
          Map.entry(COLUMNS + "/2/.*", FROM_QUESTION),
          Map.entry(
              COLUMNS
                  + "/3/.*|/builder/inline/(tool_configs|model_configs/3)/.*|/invocation/mcp_providers/.*",
              "answer verdict"),
          Map.entry(COLUMNS + "/4/.*", "verdict"),
          Map.entry(COLUMNS + "/5/.*", "vector"),
          Map.entry("/builder/inline/seed_config/source/seed_type", ALL),
          Map.entry(
              "/builder/inline/model_configs/./(model|provider)|/builder/inline/seed_config/source/.*",
              ""),
          Map.entry(
              "/builder/inline/model_configs/0/.*|/deployments/0/server/(extra_args|environment)/.*",
              FROM_QUESTION),
          Map.entry("/deployments/1/(served_model_name|server/extra_args/.*)", "verdict"),
          Map.entry("/deployments/2/server/command/.*", "vector"),
          Map.entry("/deployments/./(resources|topology|server/queue_backpressure)/.*", ""),
          Map.entry("/name|/(client|array_tasks|submission|retry|output)/.*", ""),
          Map.entry(
              "/invocation/(num_records|dataset_name|model_concurrency/.*|run_config/.*)", ""));

  private static Definition definition(Scenario scenario) {
    Definition run = withoutGraph(scenario.plan());
    return run.withGraph(graphOf(run, List.of()));
  }

  private static Definition withoutGraph(ResolvedPlan plan) {
    return Definition.of(plan, plan.builder().inline(), List.of());
  }

  /** Stands in for Data Designer: a column reads the names in its templates, and its target. */
  private static ColumnGraph graphOf(Definition run, List<String> afterBatch) {
    List<ColumnGraph.Column> columns = new ArrayList<>();
    run.columns()
        .forEach((name, column) -> {
          List<String> reads = new ArrayList<>(List.of(column.at("target_column").spelling()));
          Stream.of(column.at("prompt"), column.at("system_prompt"), column.at("skip", "when"))
              .forEach(template -> reads.addAll(TemplateVariables.atMost(template.spelling())));
          List<String> aliases = Stream.ofNullable(column.at("model_alias").string()).toList();
          columns.add(
              new ColumnGraph.Column(
                  name,
                  reads,
                  List.of(name, name + "__trace", name + "__reasoning_content"),
                  aliases,
                  false));
        });
    return new ColumnGraph(columns, List.of(), afterBatch);
  }

  private static Definition withBatchProcessor(Scenario scenario) {
    return definition(scenario).withGraph(graphOf(definition(scenario), List.of("mend")));
  }

  private static Offer rows(long start, long end, Offer.Lack lack) {
    return new Offer.Rows(
        List.of(new RecordRange(start, end)),
        new Reuse.Saved(List.of(FILE), null, Map.of(), null),
        lack);
  }

  private static Reuse choose(Definition earlier, Definition now) {
    return chosen(earlier, now, List.of(rows(0, 5000, Offer.Lack.NOTHING)));
  }

  private static String made(Reuse reuse) {
    reuse
        .columns()
        .forEach(column ->
            assertThat(reuse.copiedValues(column.name()) == 0)
                .as(column.name())
                .isEqualTo(column.whyMade() != null));
    return reuse.columns().stream()
        .filter(column -> column.whyMade() != null)
        .map(Reuse.Column::name)
        .collect(Collectors.joining(" "));
  }

  @Test
  void eachValueOfARunFileCostsExactlyTheColumnsThatDependOnIt() {
    Definition before = definition(BASE);
    int tried = 0;
    for (Map.Entry<String, Node> value : Trees.values(BASE.run()).entrySet()) {
      Node other =
          switch (value.getValue()) {
            case Node.Text text -> Node.of(text.text() + "1");
            case Node.Int number -> Node.of(number.value().longValue() + 1);
            case Node.Real number -> Node.of(number.value() / 2);
            case Node.Bool bool -> Node.of(!bool.value());
            default -> null;
          };
      Scenario edited =
          other == null
              ? null
              : new Scenario(
                  Trees.with(BASE.run(), value.getKey(), other),
                  BASE.profile(),
                  BASE.lock(),
                  BASE.options());
      // A new name or type is another column, and the next test covers those.
      if (edited != null
          && edited.errors().isEmpty()
          && !value.getKey().matches(COLUMNS + "/./(name|column_type)")) {
        List<String> costs =
            COSTS.stream()
                .filter(cost -> value.getKey().matches(cost.getKey()))
                .map(Map.Entry::getValue)
                .toList();
        assertThat(costs).as(value.getKey()).isNotEmpty();
        assertThat(made(choose(before, definition(edited))))
            .as(value.getKey())
            .isEqualTo(costs.getFirst());
        tried++;
      }
    }
    assertThat(tried).isGreaterThan(50);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          lock | /pins/~1project~1seeds~1topics.csv                   | PIN                  | ALL
          lock | /pins/~1project~1models~1writer                      | PIN                  | question answer verdict vector
          lock | /pins/org~1judge@v2/commit                           | COMMIT               | verdict
          lock | /extra_pins/~1store~1models~1t.jinja                 | OTHER                | verdict
          lock | /extra_pins/~1opt~1bin~1serve                        | OTHER                | answer verdict vector
          lock | /extra_pins/~1store~1assets~1datasets~1en_US.parquet | OTHER                | age who verdict
          lock | /hosted_model_providers/1/endpoint                   | https://example.org  | answer verdict
          lock | /hosted_model_providers/1/api_key                    | OTHER_KEY            | ''
          run  | /builder/inline/seed_config/sampling_strategy        | shuffle              | ALL
          run  | /invocation/records_per_seed_row                     | 2                    | ALL
          run  | /invocation/records_per_seed_row                     | 1                    | ''
          run  | /invocation/run_config/jinja_rendering_engine        | native               | ALL
          run  | /invocation/run_config/max_conversation_restarts     | 2                    | question answer verdict vector
          run  | /deployments/0/server/startup_timeout                | 30m                  | ''
          run  | /invocation/max_rejected                             | 0.1                  | ''
          """)
  void pinsAndSettingsThatWereAbsentCount(
      String file, String pointer, String value, String expected) {
    String yaml =
        value
            .replace("PIN", PIN)
            .replace("COMMIT", "a".repeat(40))
            .replaceAll("^OTHER$", PIN.replace('d', 'e'));
    Scenario edited = file.equals("lock") ? BASE.lock(pointer, yaml) : BASE.run(pointer, yaml);
    assertThat(made(choose(definition(BASE), definition(edited))))
        .isEqualTo(expected.replace("ALL", ALL));
  }

  private record Made(String text, List<String> reads) {}

  private static final List<String> WAYS_TO_READ =
      List.of(
          "{{ X }}",
          "{{X|upper}}",
          "{% if X %}yes{% endif %}",
          "{% for X in X %}{{ X }}{% endfor %}",
          "{% set X = X %}",
          "{{ '}}' ~ X.field }}",
          "{{ X__reasoning_content }}",
          "{% filter replace('a', X) %}a{% endfilter %}",
          "{% raw %}{{ {% endraw %}{{- X -}}");

  static IntStream seeds() {
    return IntStream.range(0, 40);
  }

  /** The oracle makes each value from its prompt and the values that it really reads. */
  @ParameterizedTest
  @MethodSource("seeds")
  void valueIsCopiedIfAndOnlyIfItWouldBeTheSame(int seed) {
    Random random = new Random(seed);
    Map<String, Made> before = new LinkedHashMap<>();
    Map<String, Made> after = new LinkedHashMap<>();
    for (int i = 0; i < 8; i++) {
      Made column = column(random, List.copyOf(before.keySet()));
      int fate = i == 0 ? 9 : random.nextInt(10);
      if (fate != 0) {
        before.put("c" + i, column);
      }
      if (fate != 1) {
        after.put("c" + i, fate == 2 ? column(random, List.copyOf(after.keySet())) : column);
      }
    }

    Reuse reuse = choose(definition(scenario(before, random)), definition(scenario(after, random)));

    for (String name : after.keySet()) {
      assertThat(reuse.copiedValues(name) > 0)
          .as("%s of %s and %s", name, before, after)
          .isEqualTo(value(name, before).equals(value(name, after)));
    }
  }

  /** Its prose and its attribute name other columns, which it does not read. */
  private static Made column(Random random, List<String> earlier) {
    List<String> reads = earlier.stream().filter(_ -> random.nextInt(3) == 0).toList();
    return new Made(
        "c"
            + random.nextInt(8)
            + " {{ topic.c"
            + random.nextInt(8)
            + " }} {# c1 #} "
            + reads.stream()
                .map(name ->
                    WAYS_TO_READ.get(random.nextInt(WAYS_TO_READ.size())).replace("X", name))
                .collect(Collectors.joining(" c2 ")),
        reads);
  }

  private static String value(String name, Map<String, Made> columns) {
    Made column = columns.get(name);
    return column == null
        ? "from the seed"
        : column.text + column.reads.stream().map(each -> value(each, columns)).toList();
  }

  private static Scenario scenario(Map<String, Made> columns, Random random) {
    List<String> lines = new ArrayList<>();
    columns.forEach((name, column) ->
        lines.add(
            "- {name: %s, column_type: llm-text, model_alias: writer, prompt: \"%s\"}"
                .formatted(name, column.text)));
    Collections.shuffle(lines, random);
    return BASE.run(COLUMNS, String.join("\n", lines)).run("/builder/inline/constraints", null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          serve    | [tools.py, -m, fast]              | ''
          npx      | [-y, search@1.2.3]                | ''
          uv       | [run, tools.py]                   | ''
          npx      | [-y, search]                      | npx
          python3  | [-u, -m, search]                  | python -m
          env      | [A=1, /v/bin/python, -m, search]  | python -m
          sh       | [-c, uvx search]                  | uvx
          uv       | [run, search]                     | uv
          """)
  void toolThatIsStartedByANameIsNeverProvedUnchanged(
      String command, String arguments, String launcher) {
    Definition run =
        definition(
            BASE.run(
                    "/invocation/mcp_providers",
                    "[{name: finder, provider_type: stdio, command: "
                        + command
                        + ", args: "
                        + arguments
                        + "}]")
                .run("/builder/inline/tool_configs/0/providers", "[finder]")
                .lock(
                    "/executables",
                    "{serve: /opt/bin/serve, "
                        + (command.equals("serve") ? "" : command + ": /usr/bin/x")
                        + "}"));
    Reuse reuse = choose(run, run.withDoubts(Doubts.ofServices(run)));

    assertThat(made(reuse)).isEqualTo(launcher.isEmpty() ? "" : "answer verdict");
    assertThat(reuse.columns().get(3).whyMade())
        .isEqualTo(
            launcher.isEmpty()
                ? null
                : "its tool server is started by `" + launcher + "`, so its code has no pin");
  }

  @Test
  void fileThatAServersVariableNamesCountsForThatServer() {
    Scenario before =
        BASE.run(
                "/deployments/1/server/environment",
                "{TEMPLATE: {type: literal, value: /project/chat.jinja}}")
            .lock("/extra_pins/~1project~1chat.jinja", PIN);
    Scenario after = before.lock("/extra_pins/~1project~1chat.jinja", PIN.replace('d', 'e'));
    assertThat(made(choose(definition(before), definition(after)))).isEqualTo("verdict");
  }

  @Test
  void codeThatMayReadInTheJobIsMadeAgain() {
    Definition run =
        definition(
            BASE.run(COLUMNS + "/5", "{name: vector, column_type: toy}").run("/array_tasks", null));
    Map<String, String> reading = Map.of("columns/vector", "uses `open`");

    assertThat(Doubts.ofCode(run, Map.of(), null)).isEmpty();
    assertThat(Doubts.ofCode(run, Map.of(), "the lock's doubt")).containsOnlyKeys("vector");
    assertThat(Doubts.ofCode(run, null, null)).containsOnlyKeys("vector");
    assertThat(made(choose(run, run.withDoubts(Doubts.ofCode(run, reading, null)))))
        .isEqualTo("vector");
  }

  @Test
  void planTakesTheLocksGraphOnlyForTheBuilderThatItDescribesAndKeepsItsRunId() {
    Definition run = definition(BASE);
    Node locked =
        Node.Mapping.EMPTY
            .with("steps_sha256", run.builder().stepsDigest().hex())
            .with("graph", ColumnGraph.SHAPE.write(run.graph()));
    Scenario known = BASE.lock("/column_graph", Canonical.COMPACT.text(locked));
    ResolvedPlan plan = known.plan();

    assertThat(plan.builder().graph()).isEqualTo(run.graph());
    assertThat(plan.runId()).isEqualTo(BASE.plan().runId());
    assertThat(PlanReader.read(new Source("plan.json", Scenario.bytes(plan))).diagnostics())
        .isEmpty();
    assertThat(known.run(COLUMNS + "/4/prompt", "other").plan().builder().graph()).isNull();
  }

  @Test
  void runWithoutAGraphIsReusedByTheLaterRunsGraph() {
    Definition earlier = withoutGraph(BASE.plan());

    assertThat(made(choose(earlier, definition(BASE)))).isEmpty();
    assertThat(made(choose(earlier, definition(BASE.run(COLUMNS + "/3/prompt", "other")))))
        .isEqualTo("answer verdict");
    assertThat(made(choose(earlier, definition(BASE.run(COLUMNS + "/5", null))))).isEmpty();
  }

  @Test
  void seedMayMoveButItsSelectionCounts() {
    Scenario own =
        BASE.run("/invocation/input_bindings/seed_path", null)
            .run("/builder/inline/seed_config/source/path", "seeds/topics.csv")
            .run("/array_tasks", null);
    assertThat(made(choose(definition(BASE), definition(own)))).isEmpty();
    assertThat(
            made(
                choose(
                    definition(own),
                    definition(
                        own.run(
                            "/builder/inline/seed_config/selection_strategy",
                            "{start: 1, end: 2}")))))
        .isEqualTo(ALL);
  }

  @Test
  void pluginSeesEveryColumnThatDoesNotWaitForIt() {
    Scenario before =
        BASE.run(COLUMNS + "/3", "{name: answer, column_type: toy}").run("/array_tasks", null);
    Definition known = definition(before);
    Definition otherVerdict = definition(before.run(COLUMNS + "/4/prompt", "other"));

    assertThat(made(choose(known, definition(before.run(COLUMNS + "/5/target_column", "topic")))))
        .isEqualTo("answer verdict vector");
    assertThat(made(choose(known, otherVerdict))).isEqualTo("verdict");
    assertThat(made(choose(withoutGraph(before.plan()), otherVerdict)))
        .as("without the code's word, only the samplers are known")
        .isEqualTo(FROM_QUESTION);
  }

  @Test
  void valuesThatAProcessorMayHaveChangedAreUsedOnlyInWholeRows() {
    Scenario before = BASE.run("/builder/inline/processors", "[{name: mend, processor_type: toy}]");
    Scenario after = before.run(COLUMNS + "/4/prompt", "other");
    assertThat(choose(definition(before), definition(before)).settles(new RecordRange(0, 1003)))
        .isTrue();
    assertThat(made(choose(withBatchProcessor(before), withBatchProcessor(after)))).isEqualTo(ALL);
    assertThat(made(choose(definition(before), definition(after)))).isEqualTo("verdict");
  }

  @Test
  void looseFilesOfOneShardCountForAllAndAreNeverDivided() {
    Scenario before =
        BASE.run(COLUMNS + "/5", "{name: vector, column_type: toy}").run("/array_tasks", null);

    List<RecordRange> first = List.of(new RecordRange(0, 500));
    List<Offer> offers =
        List.of(
            new Offer.Rows(
                first,
                new Reuse.Saved(
                    List.of(FILE),
                    new Reuse.ShardOutput(first, FILE.sha256(), List.of()),
                    Map.of("notes/all.txt", FILE),
                    null),
                Offer.Lack.NOTHING),
            rows(500, 1003, Offer.Lack.NOTHING));
    Definition earlier = definition(before);

    assertThat(chosen(earlier, earlier, offers).settles(new RecordRange(0, 1003))).isTrue();
    for (Scenario after :
        List.of(
            before.run("/invocation/num_records", "600"),
            before.run(COLUMNS + "/0/drop", "false"))) {
      assertThat(made(chosen(earlier, definition(after), offers))).isEqualTo("vector");
    }
  }

  @Test
  void seedOfAPluginDependsOnItsPackagesAndNeedsAPin() {
    Scenario own = BASE.run("/invocation/input_bindings/seed_path", null).run("/array_tasks", null);
    Definition pinned =
        definition(
            own.run(
                "/builder/inline/seed_config/source",
                "{seed_type: toy, path: /project/seeds/topics.csv}"));
    Definition upgraded =
        Definition.of(pinned.plan(), pinned.plan().builder().inline(), List.of(FILE));
    Definition unpinned =
        definition(
            own.run("/builder/inline/seed_config/source", "{seed_type: toy, table: topics}"));

    assertThat(made(choose(pinned, pinned))).isEmpty();
    assertThat(made(choose(pinned, upgraded))).isEqualTo(ALL);
    assertThat(made(choose(unpinned, unpinned))).isEqualTo(ALL);
  }

  @Test
  void droppedColumnThatWasNotKeptIsMadeAgainWithItsReaders() {
    Scenario before = BASE.run("/invocation/run_config/preserve_dropped_columns", "false");
    assertThat(made(choose(definition(before), definition(before)))).isEmpty();
    assertThat(
            made(
                choose(
                    definition(before),
                    definition(before.run(COLUMNS + "/5/target_column", "topic")))))
        .isEqualTo("age who verdict vector");
  }

  @Test
  void eachRecordComesFromTheFirstOfferThatHasItAndAGapNeedsEveryModel() {
    Definition run = definition(BASE);
    Reuse reuse =
        chosen(
            run,
            run,
            Stream.of(List.of(5, 10), List.of(0, 20), List.of(6, 8), List.of(1000, 2000))
                .map(ends -> rows(ends.getFirst(), ends.getLast(), Offer.Lack.NOTHING))
                .toList());

    assertThat(reuse.parts().stream().map(Reuse.Part::records).toList())
        .hasToString("[[[5, 10)], [[0, 5), [10, 20)], [[1000, 1003)]]");
    assertThat(reuse.neededAliases()).containsExactly("writer", "judge", "embedder", "critic");
    assertThat(reuse.savedRequests()).isEqualTo(4 * 23);
  }

  @ParameterizedTest
  @CsvSource({
    "/name, other, '', 1, 0",
    "/builder/inline/columns/4/prompt, other, judge, 1, 8",
    "/builder/inline/columns/5/target_column, topic, embedder, 1, 8",
    "/builder/inline/columns/2/prompt, other, writer judge embedder, 5, 8"
  })
  void planAsksOnlyForTheNeededDeploymentsAndStillKnowsTheOthers(
      String pointer, String value, String aliases, int nodes, int gpus) {
    Scenario edited = BASE.run(pointer, value);
    ResolvedPlan plan =
        edited.compile(choose(definition(BASE), definition(edited))).orElseThrow().plan();

    assertThat(PlanReader.read(new Source("plan.json", Scenario.bytes(plan))).diagnostics())
        .isEmpty();
    assertThat(
            plan.deployments().stream()
                .map(each -> each.authored().modelAlias())
                .collect(Collectors.joining(" ")))
        .isEqualTo(aliases);
    assertThat(plan.nodeCount()).isEqualTo(nodes);
    assertThat(plan.resolvedGpusPerNode()).isEqualTo(gpus);
    assertThat(
            Platform.of(plan).jobScript(plan, 1, plan.folder().root()).directives().get("gres")
                != null)
        .isEqualTo(gpus > 0);
    assertThat(plan.runId()).isNotEqualTo(edited.plan().runId());
    assertThat(plan.builder().externalModelAliases()).containsExactly("critic");
    if (aliases.equals("judge")) {
      assertThat(plan.extraInputs().arguments().get("/deployments/0/server/extra_args"))
          .containsExactly("--chat-template", "/models/t.jinja");
    }

    Reuse next =
        choose(Definition.of(plan, plan.builder().inline(), List.of()), definition(edited));
    assertThat(made(next)).isEmpty();
    assertThat(next.shuffleId()).isEqualTo(BASE.plan().runId());
  }

  private static Reuse chosen(Definition earlier, Definition now, List<Offer> offers) {
    return new ReuseChoice(earlier, now, offers)
        .choose(FILE, Judgement.NONE, Texts.inMemory(), List.of());
  }
}
