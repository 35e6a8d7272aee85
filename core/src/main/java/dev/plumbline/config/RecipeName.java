package dev.plumbline.config;

import dev.plumbline.contracts.LocalPath;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A {@code builder.source} that is Python code.
 *
 * @param function null if the worker is to choose it
 */
public record RecipeName(LocalPath file, @Nullable String function) {
  private static final Pattern FORM =
      Pattern.compile("(?s)(.*\\.py)(?::([\\p{L}_][\\p{L}\\p{N}_]*))?");

  public static Optional<RecipeName> of(@Nullable LocalPath source) {
    Matcher parts = FORM.matcher(source == null ? "" : source.text());
    return parts.matches()
        ? Optional.of(new RecipeName(new LocalPath(parts.group(1)), parts.group(2)))
        : Optional.empty();
  }

  public static boolean accepts(String text) {
    return FORM.matcher(text).matches();
  }
}
