package dev.plumbline.shape;

import static org.assertj.core.api.Assertions.assertThat;

import com.networknt.schema.InputFormat;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.plumbline.config.Catalog;
import dev.plumbline.config.RunConfig;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Lock;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.Trees;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** An independent validator agrees with the shapes that the schemas come from. */
class SchemaTest {
  private static final Scenario FILES = Scenario.EVERYTHING;

  static Stream<Arguments> formats() {
    return Stream.of(
        Arguments.of(RunConfig.SHAPE, Strictness.AUTHORED, FILES.run()),
        Arguments.of(
            RunConfig.SHAPE,
            Strictness.AUTHORED,
            FILES
                .run("/invocation/records_per_seed_row", "2")
                .run("/invocation/num_records", null)
                .run()),
        Arguments.of(Catalog.SHAPE, Strictness.AUTHORED, FILES.profile()),
        Arguments.of(Lock.SHAPE, Strictness.AUTHORED, FILES.lock()),
        Arguments.of(
            ResolvedPlan.SHAPE, Strictness.STORED, ResolvedPlan.SHAPE.write(FILES.plan())));
  }

  @ParameterizedTest(name = "format {index}")
  @MethodSource("formats")
  void schemaAndReaderAgreeOnWhatMayBeAbsentNullOrAnObject(
      Shape<?> shape, Strictness strictness, Node valid) {
    var schema =
        SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
            .getSchema(Trees.json(Schemas.document("", shape, strictness)), InputFormat.JSON);
    assertThat(schema.validate(Trees.json(valid), InputFormat.JSON)).isEmpty();

    for (String pointer : Trees.values(valid).keySet()) {
      boolean inPartitionList = pointer.contains("/partition/");
      for (Node value :
          inPartitionList
              ? List.<Node>of()
              : Arrays.asList(null, Node.Null.VALUE, Trees.yaml("{unheard_of: []}"))) {
        Node edited = Trees.with(valid, pointer, value);
        Findings findings = new Findings();
        shape.read(Place.root(Source.of("", ""), edited), strictness, findings);

        assertThat(schema.validate(Trees.json(edited), InputFormat.JSON).isEmpty())
            .as("%s as %s", pointer, value)
            .isEqualTo(!findings.hasErrors());
      }
    }
  }
}
