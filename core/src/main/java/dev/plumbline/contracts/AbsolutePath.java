package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.text.Characters;
import java.util.Optional;

/** A normalised POSIX path. Comparisons use only the text, and do not follow links. */
public record AbsolutePath(String text) {
  public static final Format FORMAT =
      Format.of("an absolute path", "/scratch/data")
          .where(AbsolutePath::isNormal)
          .advising(AbsolutePath::advise);
  public static final Shape<AbsolutePath> SHAPE = shape(FORMAT);

  public AbsolutePath {
    FORMAT.require(text);
  }

  /** For a stricter version of {@link #FORMAT}. */
  public static Shape<AbsolutePath> shape(Format format) {
    return format.as(AbsolutePath::new, AbsolutePath::text);
  }

  public AbsolutePath resolve(String relative) {
    return new AbsolutePath(text + "/" + relative);
  }

  public boolean isBelow(AbsolutePath other) {
    return text.startsWith(other.text) && text.startsWith("/", other.text.length());
  }

  public boolean isAtOrBelow(AbsolutePath other) {
    return text.equals(other.text) || isBelow(other);
  }

  public boolean overlaps(AbsolutePath other) {
    return isAtOrBelow(other) || other.isBelow(this);
  }

  public String lastPart() {
    return text.substring(text.lastIndexOf('/') + 1);
  }

  /** Empty for a path directly in the root, which is itself not a valid path. */
  public Optional<AbsolutePath> parent() {
    int slash = text.lastIndexOf('/');
    return slash == 0 ? Optional.empty() : Optional.of(new AbsolutePath(text.substring(0, slash)));
  }

  /** One pass and no allocation: a plan checks millions of paths. */
  static boolean isNormal(String text) {
    int partStart = 1;
    for (int i = 1; i <= text.length(); i++) {
      char next = i < text.length() ? text.charAt(i) : '/';
      if (next == '/') {
        if (i - partStart <= 2 && text.regionMatches(partStart, "..", 0, i - partStart)) {
          return false;
        }
        partStart = i + 1;
      } else if (Characters.isControl(next)) {
        return false;
      }
    }
    return text.startsWith("/");
  }

  static Optional<String> advise(String text) {
    if (text.startsWith("~") || text.startsWith("$")) {
      return Optional.of("write the folder out in full: `" + text.charAt(0) + "` is not expanded");
    }
    if (text.equals("/")) {
      return Optional.of("name a folder below `/`");
    }
    if (!text.startsWith("/")) {
      return Optional.of("write the whole path, starting with `/`");
    }
    return Optional.of(
        text.endsWith("/")
            ? "remove the `/` at its end"
            : "write it without `//`, and without `.` or `..` parts");
  }

  @Override
  public String toString() {
    return text;
  }
}
