package dev.plumbline.runner;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String ROOT = "dev.plumbline.runner.";
  private static final JavaClasses ALL =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.plumbline");

  /** A package, with those below it, may use only the ones before it. */
  private static final List<String> ORDER =
      List.of(
          "system",
          "project",
          "locking",
          "store",
          "scheduler",
          "protocol",
          "saved",
          "node",
          "merge",
          "runs",
          "reuse",
          "stages",
          "preview",
          "doctor",
          "clean",
          "starter",
          "benchmark",
          "audit",
          "inside");

  @Test
  void packagesDependOnlyOnEarlierOnes() {
    assertThat(
            ALL.stream()
                .map(JavaClass::getPackageName)
                .filter(name -> name.startsWith(ROOT))
                .map(name -> name.substring(ROOT.length()).split("\\.", 2)[0])
                .distinct())
        .containsExactlyInAnyOrderElementsOf(ORDER);
    assertInOrder(ORDER);
    assertInOrder(List.of("node.endpoint", "node.serving", "node.workers", "node.jobs"));
  }

  @Test
  void jobsLoopReadsTheTimeOnlyFromItsClock() {
    noClasses()
        .that()
        .haveNameMatching(
            ".*\\.(ShardJob|Generation|Workers|ProgressMeter|Serving|ReplicaSet|Replica|StartOrder)")
        .should()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "the simulation cannot stand in for it",
                (JavaAccess<?> access) ->
                    access
                        .getTarget()
                        .getFullName()
                        .matches("java\\..*\\.(now|nanoTime|currentTimeMillis|sleep)\\(.*")))
        .check(ALL);
  }

  private static void assertInOrder(List<String> order) {
    for (int i = 0; i < order.size() - 1; i++) {
      String[] later =
          order.stream().skip(i + 1).map(name -> ROOT + name + "..").toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage(ROOT + order.get(i) + "..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(later)
          .check(ALL);
    }
  }

  @Test
  void schedulerIsChosenInOnePlace() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.plumbline.platform")
        .should()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "it is isLocal", (JavaAccess<?> access) -> access.getName().equals("isLocal")))
        .check(ALL);
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.plumbline.platform", ROOT + "scheduler.*")
        .and()
        .doNotHaveSimpleName("Schedulers")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.(Local|Slurm)(Platform|Factory|Scheduler)")
        .check(ALL);
  }

  @Test
  void protocolReachesTheWorldOnlyThroughStoreAndScheduler() {
    noClasses()
        .that()
        .resideInAPackage(ROOT + "protocol")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("java\\.nio\\.file\\..*|.*\\.(Host|Program|Processes|DiskStore|DiskView)")
        .check(ALL);
  }

  /** These answer "no" or "nothing" after a failed read, which a shared disk has now and then. */
  @Test
  void failedReadIsNotTakenForAnAnswer() {
    noClasses()
        .should()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "`Reads` or `Folders` has the same call, and tries again",
                (JavaAccess<?> access) ->
                    (access.getTargetOwner().getName() + "." + access.getName())
                        .matches(
                            "java\\.nio\\.file\\.Files\\.(exists|notExists|is(?!SameFile).*)"
                                + "|java\\.io\\.File\\.(exists|is.*|list.*|length|lastModified)")))
        .check(ALL);
  }
}
