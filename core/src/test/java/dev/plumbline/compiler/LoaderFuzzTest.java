package dev.plumbline.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.testing.Scenario;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Any bytes give a plan or located errors, and never an exception. The build replays the seeds;
 * {@code JAZZER_FUZZ=1} searches for more.
 */
class LoaderFuzzTest {
  private static final Source RUN = Source.of("run.yaml", Scenario.text("run.yaml"));
  private static final Source PROFILE = Source.of("profile.yaml", Scenario.text("profile.yaml"));
  private static final Source LOCK = Source.of("lock.json", Scenario.text("run.lock.json"));

  static Stream<byte[]> seeds() {
    Scenario all = Scenario.EVERYTHING;
    return Stream.of(
        RUN.bytes(),
        PROFILE.bytes(),
        LOCK.bytes(),
        Canonical.COMPACT.bytes(all.run()),
        Scenario.bytes(all.plan()));
  }

  @MethodSource("seeds")
  @FuzzTest(maxDuration = "3m")
  void anyBytes(byte[] bytes) {
    if (bytes == null) {
      return;
    }
    check(
        Scenario.compile(new Source("run.yaml", bytes), PROFILE, LOCK, Options.NONE)
            .map(Compiled::plan));
    check(
        Scenario.compile(new Source("run.json", bytes), PROFILE, LOCK, Options.NONE)
            .map(Compiled::plan));
    check(
        Scenario.compile(RUN, new Source("profile.yaml", bytes), LOCK, Options.NONE)
            .map(Compiled::plan));
    check(
        Scenario.compile(RUN, PROFILE, new Source("lock.json", bytes), Options.NONE)
            .map(Compiled::plan));
    check(PlanReader.read(new Source("plan.json", bytes)).map(StoredPlan::plan));
  }

  private static void check(Result<ResolvedPlan> result) {
    for (Diagnostic diagnostic : result.diagnostics()) {
      assertThat(diagnostic.location().line()).isPositive();
      assertThat(diagnostic.location().file()).isNotEmpty();
      assertThat(diagnostic.help()).isNotBlank();
    }
    result
        .value()
        .filter(plan -> plan.shards().size() < 1000)
        .ifPresent(plan ->
            assertThat(PlanReader.read(new Source("plan.json", Scenario.bytes(plan))).diagnostics())
                .isEmpty());
  }
}
