package dev.plumbline.checks.secrets;

import dev.plumbline.shape.Place;
import dev.plumbline.text.Secrets;
import java.util.List;

/** The run file's {@code not_secret}: names and texts that its author says are harmless. */
public record NotSecret(List<String> marks) {
  public static final NotSecret NOTHING = new NotSecret(List.of());
  public static final String KEY = "not_secret";

  /** Reads a run file or a plan before it is bound, because the secret scan runs first. */
  public static NotSecret in(Place root) {
    return new NotSecret(
        root.at(KEY).items().stream()
            .map(Place::spelling)
            .filter(mark -> !mark.isEmpty())
            .toList());
  }

  public boolean covers(String name, String value) {
    return marks.contains(name) || marks.contains(value);
  }

  /** An entry may be the secret, its name, or a longer piece of the text, such as the whole URL. */
  public boolean covers(String text, Secrets.Found secret) {
    return marks.contains(secret.name())
        || marks.stream()
            .anyMatch(mark -> {
              int start = text.lastIndexOf(mark, secret.start());
              return start >= 0 && start + mark.length() >= secret.end();
            });
  }
}
