package dev.plumbline.shape;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Guesses what an unknown key should be: a misspelt key, or a correct key at the wrong level. */
final class UnknownKeys {
  private UnknownKeys() {}

  /**
   * Reports the key, and marks the place where its value belongs as invalid.
   *
   * @param scope the object that has the key
   * @param refusal the object's own advice about this key
   */
  static void report(String key, Reading.Scope scope, @Nullable String refusal, Findings findings) {
    Place object = scope.place();
    Findings.Finding finding =
        findings
            .report(Code.UNKNOWN_KEY, object.at(key), "{} takes no key `{}`", object.name(), key)
            .atKey();
    if (refusal != null) {
      finding.help("{}", refusal);
      return;
    }
    Set<String> known = scope.shape().members().keySet();
    List<String> absent = known.stream().filter(name -> !object.at(name).isWritten()).toList();
    Optional<Place> owner = owner(key, scope, true).or(() -> owner(key, scope, false));
    Optional<String> meant = Spelling.closest(key, absent);
    if (meant.isEmpty() && owner.isEmpty()) {
      meant = Spelling.sharingWords(key, absent);
    }
    if (meant.isPresent()) {
      finding.help("did you mean `{}`?", meant.get());
      findings.markInvalid(object.at(meant.get()));
    } else if (owner.isPresent()) {
      Place place = owner.get();
      finding.help(
          "this key belongs {}",
          place.parent() == null ? "at the top level" : "under " + place.name());
      findings.markInvalid(place.at(key));
    } else {
      finding.help("remove it, or use {}", Words.or(Words.quoted(known)));
    }
  }

  /** The nearest object that takes this key, searching outwards from the scope. */
  private static Optional<Place> owner(String key, Reading.Scope start, boolean mustLackIt) {
    for (Reading.Scope scope = start; scope != null; scope = scope.outer()) {
      Deque<Reading.Scope> queue = new ArrayDeque<>(List.of(scope));
      while (!queue.isEmpty()) {
        Reading.Scope next = queue.remove();
        Map<String, Shape<?>> members = next.shape().members();
        if (members.containsKey(key) && !(mustLackIt && next.place().at(key).isWritten())) {
          return Optional.of(next.place());
        }
        members.forEach(
            (name, shape) -> queue.add(new Reading.Scope(shape, next.place().at(name), null)));
      }
    }
    return Optional.empty();
  }
}
