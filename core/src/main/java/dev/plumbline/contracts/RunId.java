package dev.plumbline.contracts;

import dev.plumbline.shape.Shape;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names a run, and its folder in the workspace. */
public record RunId(String text) {
  public static final Shape<RunId> SHAPE = Identifier.FORMAT.as(RunId::new, RunId::text);

  private static final int DIGITS = 12;
  private static final Pattern DERIVED =
      Pattern.compile("(.+)-[0-9a-f]{" + DIGITS + "}(?:-[0-9]+)?");

  public RunId {
    Identifier.FORMAT.require(text);
  }

  /** Joins the name, shortened if necessary, and the first digits of the content's digest. */
  public static RunId of(String name, Sha256 content) {
    return new RunId(shortened(name) + "-" + content.hex().substring(0, DIGITS));
  }

  /** As much of a run's name as its id has room for. */
  public static String shortened(String name) {
    return name.substring(0, Math.min(name.length(), Identifier.LONGEST - DIGITS - 1));
  }

  /** The name in an id that {@link #of} has made, or that of a numbered copy. */
  public static Optional<String> nameIn(String id) {
    return Optional.of(DERIVED.matcher(id)).filter(Matcher::matches).map(parts -> parts.group(1));
  }

  @Override
  public String toString() {
    return text;
  }
}
