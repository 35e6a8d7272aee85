package dev.plumbline.resolve;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.lock.Pin;
import dev.plumbline.servers.Arguments;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Characters;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Checks what a run mentions against a lock's pins, and rewrites the arguments to name what was
 * pinned.
 */
public final class Pinning {
  private final Map<String, Pin> locked;
  private final Map<String, AbsolutePath> programs;
  private final Map<String, Pin> pins = new TreeMap<>(Characters.CODE_POINT_ORDER);
  private final Map<String, List<String>> arguments = new TreeMap<>(Characters.CODE_POINT_ORDER);
  private final List<Mention> missing = new ArrayList<>();

  private Pinning(Map<String, Pin> locked, Map<String, AbsolutePath> programs) {
    this.locked = locked;
    this.programs = programs;
  }

  /** {@code programs} says where PATH has each program. */
  public static Pinning of(
      Intent intent, Map<String, Pin> locked, Map<String, AbsolutePath> programs) {
    Pinning pinning = new Pinning(locked, programs);
    for (Mention mention : Mentions.of(intent)) {
      if (!pinning.tryPin(mention)) {
        pinning.missing.add(mention);
      }
    }
    return pinning;
  }

  /** The pins in use. */
  public Map<String, Pin> pins() {
    return Collections.unmodifiableMap(pins);
  }

  /** Each list or command that has changed, by its pointer. */
  public Map<String, List<String>> arguments() {
    return Collections.unmodifiableMap(arguments);
  }

  /** The mentions that need a pin and have no pin of the right kind. */
  public List<Mention> missing() {
    return missing;
  }

  private boolean tryPin(Mention mention) {
    return switch (mention) {
      case Mention.Asset _, Mention.Excluded _ -> tryPinContent(mention.key());
      case Mention.OnDisk file -> {
        boolean isPinned = file.use() != Mention.Use.UNKNOWN && tryPinContent(file.key());
        // A possible input that does not exist here is left unchanged: the image may have it.
        if (file.seenAs() != null
            && !file.isInVariable()
            && (isPinned
                || file.isRequired()
                || (file.use() == Mention.Use.UNKNOWN && file.isExplicit()))) {
          replace(
              file.place(),
              file.written(),
              file.seenAs() + (file.written().endsWith("/") ? "/" : ""));
        }
        yield isPinned || !file.isRequired() || mayBeNodeLocal(file);
      }
      case Mention.Program program -> {
        AbsolutePath path = programs.get(program.key());
        if (path != null) {
          var _ = tryPinContent(path.text());
          if (!program.isServer()) {
            replace(program.place(), program.key(), path.text());
          }
        }
        yield path != null || program.isServer(); // A separate rule checks a server's program.
      }
      case Mention.OnHub repository -> tryPinRevision(repository);
    };
  }

  /** A program may be a link to a system file, as a virtual environment's Python is. */
  private static boolean mayBeNodeLocal(Mention.OnDisk file) {
    return isSystemFile(file.key()) || file.isProgram();
  }

  /** Each node has its own copy of system files, and the copies may differ without harm. */
  public static boolean isSystemFile(String path) {
    return Stream.of("/usr/", "/bin/", "/sbin/").anyMatch(path::startsWith);
  }

  private boolean tryPinRevision(Mention.OnHub repository) {
    if (!(locked.get(repository.key()) instanceof Pin.Commit pin)) {
      return false;
    }
    pins.put(repository.key(), pin);
    if (repository.option() == null) {
      return true;
    }
    if (repository.revision() == null) {
      wordsAround(repository.place()).addAll(List.of(repository.option(), pin.commit()));
    } else {
      replace(repository.revision().place(), repository.revision().value(), pin.commit());
    }
    return true;
  }

  private boolean tryPinContent(String key) {
    if (locked.get(key) instanceof Pin.Content pin) {
      pins.put(key, pin);
      return true;
    }
    return false;
  }

  private void replace(Place item, String ending, String replacement) {
    if (!Arguments.replace(item.spelling(), ending, replacement).equals(item.spelling())) {
      List<String> words = wordsAround(item);
      int index = Math.max(0, item.index());
      words.set(index, Arguments.replace(words.get(index), ending, replacement));
    }
  }

  /** The list that contains an item, or else the string by itself. */
  private List<String> wordsAround(Place item) {
    Place holder = item.index() < 0 ? item : requireNonNull(item.parent());
    return arguments.computeIfAbsent(
        holder.pointer(),
        _ ->
            new ArrayList<>(
                (item.index() < 0 ? List.of(item) : holder.items())
                    .stream().map(Place::spelling).toList()));
  }
}
