package dev.plumbline;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.ResumeWorkspace;
import dev.plumbline.joins.ShardSet;
import dev.plumbline.joins.VerifiedDataset;
import dev.plumbline.joins.VerifiedRun;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.state.Recorded;
import java.lang.reflect.Modifier;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plan and state speak of the same things in the same types. */
class SharedTypesTest {
  private static final List<Class<?>> TYPES =
      new ClassFileImporter()
              .withImportOption(new ImportOption.DoNotIncludeTests())
              .importPackages("dev.plumbline")
              .stream()
              .<Class<?>>map(JavaClass::reflect)
              .toList();

  private static Stream<RecordComponent> components(String... packages) {
    return TYPES.stream()
        .filter(type ->
            type.isRecord()
                && List.of(packages).contains(type.getPackageName().replace("dev.plumbline.", "")))
        .flatMap(type -> Stream.of(type.getRecordComponents()));
  }

  @ParameterizedTest
  @CsvSource({
    "runId,RunId",
    "shardId,ShardId",
    "deploymentId,DeploymentId",
    "recordRange,RecordRange",
    "resumeWorkspace,ResumeWorkspace",
    "inputPartition,ArtifactReference",
    "authoredConfig,ArtifactReference",
    "runtimeBundle,ArtifactReference"
  })
  void bothSidesUseTheIdenticalClass(String field, String type) throws ClassNotFoundException {
    Class<?> shared = Class.forName("dev.plumbline.contracts." + type);
    for (String side : List.of("plan", "state")) {
      assertThat(components(side).filter(each -> each.getName().equals(field)))
          .isNotEmpty()
          .allMatch(each -> each.getType() == shared);
    }
  }

  @Test
  void noIdDigestOrPathIsABareString() {
    assertThat(
            components("plan", "state", "joins")
                .filter(each -> each.getName().matches(".*(Id|Digest|[sS]ha256|[pP]ath)")))
        .isNotEmpty()
        .noneMatch(each -> each.getType() == String.class);
  }

  @Test
  void noParallelTypeExists() {
    Set<List<String>> shared =
        Stream.of(ArtifactReference.class, RecordRange.class, ResumeWorkspace.class)
            .map(SharedTypesTest::fields)
            .collect(Collectors.toSet());

    assertThat(TYPES)
        .filteredOn(type -> type.getPackageName().matches(".*\\.(plan|state|joins|audit)"))
        .isNotEmpty()
        .noneMatch(
            type -> type.getSimpleName().matches(".*(Id|Range|Reference|Workspace|Digest|Sha256)"))
        .noneMatch(type -> type.isRecord() && shared.contains(fields(type)));
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        ShardSet.class,
        VerifiedWinner.class,
        VerifiedRun.class,
        VerifiedDataset.class,
        Recorded.class,
        StoredPlan.class
      })
  void proofCannotBeMadeOutsideItsPackage(Class<?> proof) {
    assertThat(Modifier.isFinal(proof.getModifiers())).isTrue();
    assertThat(proof.getConstructors()).isEmpty();
  }

  private static List<String> fields(Class<?> record) {
    return Stream.of(record.getRecordComponents())
        .map(each -> each.getType().getSimpleName() + " " + each.getName())
        .toList();
  }
}
