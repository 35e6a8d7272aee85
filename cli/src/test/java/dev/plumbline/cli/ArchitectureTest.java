package dev.plumbline.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaFieldAccess;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.servers.ServerKind;
import org.junit.jupiter.api.Test;

/** Rules that hold in all three modules. Only this module sees them all. */
class ArchitectureTest {
  private static final JavaClasses ALL =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.plumbline");

  @Test
  void onlyServersAsksForTheTypeOfAServer() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.plumbline.servers..")
        .and()
        .doNotBelongToAnyOf(Server.class, ServerType.class)
        .should()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "a method of `ServerKind` should answer instead", ArchitectureTest::asksForType))
        .orShould()
        .dependOnClassesThat(
            JavaClass.Predicates.implement(ServerKind.class)
                .or(JavaClass.Predicates.resideInAPackage("dev.plumbline.servers.*..")))
        .check(ALL);
  }

  @Test
  void onlyTheCompilerMakesAStoredPlan() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.plumbline.compiler")
        .should()
        .accessTargetWhere(
            DescribedPredicate.describe(
                "it is `StoredPlan.of`, which checks nothing",
                (JavaAccess<?> access) ->
                    access.getTargetOwner().isEquivalentTo(StoredPlan.class)
                        && access.getName().equals("of")))
        .check(ALL);
  }

  /** Reads a server's type, or names one type, as a comparison or a {@code switch} must. */
  private static boolean asksForType(JavaAccess<?> access) {
    JavaClass owner = access.getTargetOwner();
    return (owner.isEquivalentTo(Server.class) && access.getName().equals("type"))
        || (owner.isEquivalentTo(ServerType.class)
            && access instanceof JavaFieldAccess field
            && field.getTarget().getRawType().equals(owner));
  }
}
