package dev.plumbline.contracts;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A path as a run file gives it: absolute, or relative to the run file's folder. */
public record AuthoredPath(String text) {
  private static final Pattern LEADING_DOTS = Pattern.compile("(?:\\.\\.?/)*+");
  public static final Format FORMAT =
      Format.of("an absolute path, or one relative to the run file", "/scratch/data")
          .where(AuthoredPath::isValid)
          .advising(AuthoredPath::advise);
  public static final Shape<AuthoredPath> SHAPE = FORMAT.as(AuthoredPath::new, AuthoredPath::text);

  public AuthoredPath {
    FORMAT.require(text);
  }

  public boolean isRelative() {
    return !text.startsWith("/");
  }

  /**
   * Empty for a relative path with no root, or one that goes above {@code /}. A leading {@code ..}
   * is safe to resolve as text, because the root has its links resolved.
   */
  public Optional<AbsolutePath> resolve(@Nullable AbsolutePath root) {
    if (!isRelative()) {
      return Optional.of(new AbsolutePath(text));
    }
    if (root == null) {
      return Optional.empty();
    }
    String base = root.text();
    String rest = withoutLeadingDots(text);
    for (String part : text.substring(0, text.length() - rest.length()).split("/", -1)) {
      if (part.equals("..")) {
        if (base.isEmpty()) {
          return Optional.empty();
        }
        base = base.substring(0, base.lastIndexOf('/'));
      }
    }
    return Optional.of(new AbsolutePath(base + "/" + rest));
  }

  private static boolean isValid(String text) {
    return text.startsWith("/")
        ? AbsolutePath.isNormal(text)
        : !text.startsWith("~")
            && !text.startsWith("$")
            && AbsolutePath.isNormal("/" + withoutLeadingDots(text));
  }

  private static String withoutLeadingDots(String text) {
    return LEADING_DOTS.matcher(text).replaceFirst("");
  }

  private static Optional<String> advise(String text) {
    if (text.contains("://")) {
      return Optional.of("give a path on the cluster's file system, not a URL");
    }
    if (text.matches("\\.[./]*")) {
      return Optional.of("name a file or folder, as in `./data`");
    }
    boolean unexpanded = text.startsWith("~") || text.startsWith("$");
    return AbsolutePath.advise(unexpanded || text.startsWith("/") ? text : "/" + text);
  }

  @Override
  public String toString() {
    return text;
  }
}
