package dev.plumbline.python;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shape;
import dev.plumbline.text.Characters;
import dev.plumbline.text.WebAddress;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A PEP 508 requirement without markers, kept as written. */
public record Requirement(String text) {
  private static final int LONGEST = 4096;
  private static final String NAME = "[A-Za-z0-9][A-Za-z0-9._-]*+(?<![._-])";
  private static final Pattern SYNTAX =
      Pattern.compile(
          "(?<name>"
              + NAME
              + ") *+(?:\\[ *+(?:"
              + NAME
              + " *+(?:, *+"
              + NAME
              + " *+)*+)?\\])? *+"
              + "(?:@ *+(?<url>\\S++)|\\((?<enclosed>[^()]*+)\\)|(?<clauses>[^()@]*+))");
  private static final Pattern WHEEL =
      Pattern.compile("(?<address>(?i:https)://[^#?]*\\.whl)#sha256=(?<digest>[0-9a-f]{64})");

  public static final Shape<Requirement> SHAPE =
      Format.TEXT
          .describedAs("a Python requirement", "pandas>=2")
          .checked(Requirement::isWellFormed)
          .as(Requirement::new, Requirement::text);

  public Requirement {
    if (suggestedFix(text).isPresent()) {
      throw new IllegalArgumentException(Words.fill("not a requirement: {}", text));
    }
  }

  /** In lower case, with each run of {@code -}, {@code _} and {@code .} as one {@code -}. */
  public String packageName() {
    return parts(text).group("name").toLowerCase(Locale.ROOT).replaceAll("[-_.]+", "-");
  }

  /** The digest of the one wheel that it asks for, if it gives a URL. */
  public Optional<Sha256> wheelDigest() {
    return Optional.ofNullable(parts(text).group("url"))
        .map(url -> new Sha256(url.substring(url.lastIndexOf('=') + 1)));
  }

  public boolean allows(String version) {
    return clauses(parts(text)).stream()
        .allMatch(clause -> Specifier.parse(clause).orElseThrow().test(version));
  }

  private static boolean isWellFormed(String text, Place place, Findings findings) {
    Optional<String> suggestedFix = suggestedFix(text);
    suggestedFix.ifPresent(help ->
        findings
            .report(Code.REQUIREMENT_FORM, place, "this requirement cannot be locked")
            .help("{}", help));
    return suggestedFix.isEmpty();
  }

  /** How to fix the requirement, or empty if it is valid. */
  private static Optional<String> suggestedFix(String text) {
    if (text.contains("git+")) {
      return Optional.of("a Git branch can move: publish a wheel, and give its URL and digest");
    }
    Matcher parts = SYNTAX.matcher(text);
    if (text.length() > LONGEST || !text.equals(Characters.strip(text)) || !parts.matches()) {
      return Optional.of("write a package name and optional versions, as in `pandas>=2,<3`");
    }
    String url = parts.group("url");
    if (url != null) {
      Matcher wheel = WHEEL.matcher(url);
      return wheel.matches() && WebAddress.isPlain(wheel.group("address"))
          ? Optional.empty()
          : Optional.of(
              "give an https URL with no user or query that ends in `.whl#sha256=DIGEST`");
    }
    if (text.contains(";")) {
      return Optional.of("remove the marker after `;`: the lock is for one Python");
    }
    return clauses(parts).stream().allMatch(clause -> Specifier.parse(clause).isPresent())
        ? Optional.empty()
        : Optional.of("write versions as in `>=1.2,<2`, `==1.*` or `~=1.4`");
  }

  private static Matcher parts(String text) {
    Matcher parts = SYNTAX.matcher(text);
    if (!parts.matches()) {
      throw new IllegalStateException("the constructor checks the syntax");
    }
    return parts;
  }

  private static List<String> clauses(Matcher parts) {
    String all =
        requireNonNullElse(parts.group("enclosed"), requireNonNullElse(parts.group("clauses"), ""));
    List<String> clauses = Stream.of(all.split(",", -1)).map(String::strip).toList();
    return clauses.getLast().isEmpty() ? clauses.subList(0, clauses.size() - 1) : clauses;
  }

  @Override
  public String toString() {
    return text;
  }
}
