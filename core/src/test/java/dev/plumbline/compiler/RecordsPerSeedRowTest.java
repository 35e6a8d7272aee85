package dev.plumbline.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Place;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.Trees;
import org.junit.jupiter.api.Test;

class RecordsPerSeedRowTest {
  private static final String RECORDS = "/invocation/num_records";
  private static final Scenario UNCOUNTED =
      Scenario.EVERYTHING
          .run("/invocation/records_per_seed_row", "3")
          .run(RECORDS, null)
          .lock("/seed_rows", "{}");
  private static final Scenario TABLE =
      UNCOUNTED.lock("/seed_rows", "{/project/seeds/topics.csv: 100}");

  @Test
  void planStatesTheNumberAsIfItHadBeenWritten() {
    byte[] plan = Scenario.bytes(TABLE.plan());

    assertThat(plan).isEqualTo(Scenario.bytes(TABLE.run(RECORDS, "300").plan()));
    assertThat(PlanReader.read(new Source("plan.json", plan)).diagnostics()).isEmpty();
    assertThat(TABLE.run(RECORDS, "8").plan().invocation().authored().numRecords()).isEqualTo(8);
  }

  @Test
  void storedPlanNeedsItsNumber() {
    Node plan =
        Trees.with(
            ResolvedPlan.SHAPE.write(TABLE.plan()), "/invocation/authored/num_records", null);

    assertThat(
            Scenario.errors(PlanReader.read(new Source("plan.json", Canonical.PRETTY.bytes(plan)))))
        .containsExactly(Code.MISSING_KEY);
  }

  @Test
  void noPlanIsMadeFromANumberThatIsNotKnown() {
    assertThat(UNCOUNTED.errors()).containsExactly(Code.SEED_UNCOUNTED);
    assertThat(
            UNCOUNTED
                .lock("/seed_rows", "{/project/seeds/topics.csv: " + Long.MAX_VALUE + "}")
                .errors())
        .containsExactly(Code.SEED_UNCOUNTED);
    assertThat(TABLE.run("/invocation/records_per_seed_row", "null").errors())
        .containsExactly(Code.MISSING_KEY);
    assertThat(TABLE.run("/invocation/records_per_seed_row", "0").errors())
        .containsExactly(Code.RANGE);
  }

  @Test
  void readersCountHoldsOnlyForTheSeedThatItWasMadeFor() {
    Builder builder =
        new Builder(Place.root(Source.of("", ""), UNCOUNTED.run()).at("builder", "inline"));
    Scenario counted =
        UNCOUNTED.lock(
            "/counted_seed", "{rows: 7, config_sha256: '" + builder.seedDigest().hex() + "'}");

    assertThat(counted.plan().invocation().authored().numRecords()).isEqualTo(21);
    assertThat(counted.run("/builder/inline/seed_config/source/path", "/other.csv").errors())
        .containsExactly(Code.SEED_UNCOUNTED);
  }
}
