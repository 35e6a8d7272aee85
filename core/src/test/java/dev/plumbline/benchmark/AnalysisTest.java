package dev.plumbline.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.plumbline.config.Benchmark;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Interval;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.history.AttemptHistory;
import dev.plumbline.journal.Progress;
import dev.plumbline.state.AttemptManifest;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AnalysisTest {
  private static final Timestamp START = new Timestamp(Instant.ofEpochSecond(1_800_000_000));
  private static final Benchmark.Target TARGET =
      new Benchmark.Target(1_000_000, new Interval("1h"));

  private final Analysis analysis =
      of(
          trial("lean", 1, 600, 10, 0),
          trial("quick", 4, 600, 25, 0),
          trial("between", 2, 600, 16, 0),
          trial("beaten", 4, 600, 16, 0),
          trial("late", 1, 3600, 100, 0),
          trial("resumed", 1, 1, 1000, 5));

  @Test
  void eachJobPaysForItsStartAndNothingAfterItsLastRow() {
    // 100,000 s of generating, in jobs that have 2,940 s for it: they stop a minute early.
    Analysis.Need lean = analysis.needs().getFirst();
    assertThat(lean.jobs()).isEqualTo(35);
    assertThat(lean.gpuHours()).isCloseTo(8 * (100_000 + 35 * 600) / 3600.0, within(1e-9));
  }

  @Test
  void caseThatResumedOrStartsTooLateCannotBeChosen() {
    assertThat(ids(analysis.needs())).containsExactly("lean", "quick", "between", "beaten");
  }

  @Test
  void choicesAreThoseThatNoOtherBeats() {
    assertThat(ids(analysis.pareto())).containsExactly("quick", "between", "lean");
    assertThat(
            Stream.of(Analysis.Goal.values())
                .map(goal -> analysis.best(goal).orElseThrow().entry().id().text()))
        .containsExactly("lean", "quick");
  }

  @Test
  void runFileHasTheTargetAndCanBeMoved() {
    RunDocument run =
        analysis
            .run(analysis.needs().getFirst())
            .with("/builder/source", Node.of("builder.yaml"))
            .with("/output/root", Node.of("../out"))
            .with(
                "/deployments",
                Node.of(
                    List.of("../m", "org/m"), model -> Node.Mapping.EMPTY.with("model", model)));
    assertThat(
            Canonical.COMPACT
                .text(run.movedFrom(new AbsolutePath("/a/b")).tree())
                .replace("\"", "")
                .strip())
        .isEqualTo(
            "{array_tasks:{count:35,split:even},builder:{source:/a/b/builder.yaml},deployments:[{model:/a/m},{model:org/m}],invocation:{num_records:1000000,resume:if_possible},name:base-sized,output:{root:/a/out},submission:{time_limit:01:00:00}}");
  }

  private static List<String> ids(List<Analysis.Need> needs) {
    return needs.stream().map(need -> need.entry().id().text()).toList();
  }

  private static Analysis of(Analysis.Trial... trials) {
    return new Analysis(
        new Manifest(
            new Identifier("b"),
            new AbsolutePath("/a"),
            TARGET,
            Stream.of(trials).map(Analysis.Trial::entry).toList()),
        List.of(trials));
  }

  private static Analysis.Trial trial(String id, int nodes, int startUp, int rate, int kept) {
    Timestamp ready = START.plusSeconds(startUp);
    Timestamp end = ready.plusSeconds(100);
    return new Analysis.Trial(
        new Manifest.Entry(
            new Identifier(id),
            1,
            new RunId(id),
            nodes,
            8L * nodes,
            new RunDocument(Node.Mapping.EMPTY.with("name", "base"))),
        Analysis.Outcome.SUCCEEDED,
        new AttemptHistory(
            0,
            1,
            AttemptManifest.State.SUCCEEDED,
            START,
            START,
            end,
            new Progress(ready, end, kept, kept + 100L * rate, 0, false, false, Map.of()),
            null,
            null,
            0));
  }
}
