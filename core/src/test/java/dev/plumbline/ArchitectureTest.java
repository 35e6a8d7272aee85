package dev.plumbline;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchRule;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.plumbline");

  /** A package, with those below it, may use only those before it. */
  private static final List<String> ORDER =
      List.of(
          "text",
          "diagnostics",
          "document",
          "parse",
          "shape",
          "contracts",
          "python",
          "config",
          "lock",
          "plan",
          "platform",
          "fit",
          "servers",
          "pool",
          "resolve",
          "checks",
          "compiler",
          "state",
          "joins",
          "audit",
          "journal",
          "pace",
          "keep",
          "dispatch",
          "saved",
          "reuse",
          "wire",
          "launch",
          "reconcile",
          "stages",
          "history",
          "preview",
          "benchmark");

  /** What the core may use. Anything new has to be argued onto this list. */
  private static final Pattern PURE_TYPES =
      Pattern.compile(
          "dev\\.plumbline\\..*|org\\.jspecify\\..*|org\\.yaml\\.snakeyaml\\..*|tools\\.jackson\\.core\\..*|[a-z]+"
              + "|com\\.carrotsearch\\.hppc\\..*|com\\.dynatrace\\.hash4j\\.(hashing|similarity)\\..*"
              + "|java\\.(lang|lang\\.invoke|math|util|util\\.function|util\\.regex|util\\.stream|nio|nio\\.charset)\\.[A-Z][^.]*"
              + "|java\\.lang\\.annotation\\.Annotation|java\\.time\\.(Instant|LocalDateTime|ZoneOffset|DateTimeException)|java\\.io\\.ByteArrayOutputStream|java\\.security\\.(MessageDigest|NoSuchAlgorithmException)");

  /** Members of those types that still reach the process, the clock, chance or the locale. */
  private static final Pattern IMPURE_MEMBERS =
      Pattern.compile(
          "java\\.lang\\.(Runtime|Process\\w*|Thread\\w*|Class(?!\\.(cast|isInstance))|ClassLoader|System(?!\\.arraycopy))\\..*"
              + "|java\\.util\\.(\\w*Random|UUID|Date|\\w*Calendar|TimeZone|Timer|Formatter|Scanner|ServiceLoader|ResourceBundle)\\..*"
              + "|.*\\.(random|shuffle|now|getDefault|defaultCharset|getBoolean|getInteger|getLong|parallel\\w*)\\(.*"
              + "|java\\.lang\\.String\\.(format\\w*\\(.*|to(Lower|Upper)Case\\(\\)|getBytes\\(\\)|<init>\\(\\[B(, int, int)?\\))");

  private static final ArchRule USES_PURE_TYPES =
      classes()
          .should()
          .onlyDependOnClassesThat(
              DescribedPredicate.describe(
                  "are pure",
                  (JavaClass type) ->
                      PURE_TYPES.matcher(type.getBaseComponentType().getName()).matches()));
  private static final ArchRule USES_PURE_MEMBERS =
      noClasses()
          .should()
          .accessTargetWhere(
              DescribedPredicate.describe(
                  "it is impure",
                  (JavaAccess<?> access) ->
                      IMPURE_MEMBERS.matcher(access.getTarget().getFullName()).matches()));

  @Test
  void coreIsPure() {
    USES_PURE_TYPES.check(CORE);
    USES_PURE_MEMBERS.check(CORE);
    fields()
        .that()
        .areStatic()
        .and()
        .doNotHaveModifier(JavaModifier.SYNTHETIC)
        .should()
        .beFinal()
        .check(CORE);
  }

  @Test
  void purityRulesNoticeImpurity() {
    JavaClasses impure = new ClassFileImporter().importClasses(Impure.class);

    assertThatThrownBy(() -> USES_PURE_TYPES.check(impure))
        .hasMessageContaining("java.nio.file.Path");
    assertThatThrownBy(() -> USES_PURE_MEMBERS.check(impure))
        .hasMessageContainingAll("getenv", "nanoTime", "formatted");
  }

  @Test
  void packagesDependOnlyOnEarlierOnes() {
    assertThat(CORE.stream().map(ArchitectureTest::layer).distinct())
        .containsExactlyInAnyOrderElementsOf(ORDER);
    for (int i = 0; i < ORDER.size() - 1; i++) {
      String[] later =
          ORDER.stream()
              .skip(i + 1)
              .map(name -> "dev.plumbline." + name + "..")
              .toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage("dev.plumbline." + ORDER.get(i) + "..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(later)
          .check(CORE);
    }
  }

  @Test
  void storedPlanIsNotHeldToPolicy() {
    noClasses()
        .that()
        .resideInAPackage("dev.plumbline.checks.invariants")
        .or()
        .haveNameMatching(".*\\.(PlanReader|StoredParts)")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.checks\\.policy\\..*|.*\\.(ServerRules|EnvironmentChecks)")
        .check(CORE);
  }

  @Test
  void stateKnowsNoPlan() {
    String[] planning =
        ORDER.subList(ORDER.indexOf("python"), ORDER.indexOf("state")).stream()
            .map(name -> "dev.plumbline." + name + "..")
            .toArray(String[]::new);
    noClasses()
        .that()
        .resideInAPackage("dev.plumbline.state")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(planning)
        .check(CORE);
  }

  private static String layer(JavaClass type) {
    return type.getPackageName().substring("dev.plumbline.".length()).split("\\.", 2)[0];
  }

  static final class Impure {
    private Impure() {}

    static Path where() {
      return Path.of("%s/%d".formatted(System.getenv("HOME"), System.nanoTime()));
    }
  }
}
