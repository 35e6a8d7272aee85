package dev.plumbline.compiler.draft;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.lock.Lock;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is known of the machine before a profile is selected: from the lock, if there is one. */
public record SubmitMachine(
    @Nullable Located<Lock> lock,
    Located<Optional<AbsolutePath>> sourceRoot,
    List<String> hostnames) {
  public static SubmitMachine of(Located<Lock> lock, Options options) {
    List<String> locked = requireNonNullElse(lock.value().hostnames(), List.of());
    return new SubmitMachine(
        lock,
        lock.part("source_root", facts -> Optional.ofNullable(facts.sourceRoot())),
        options.hostnames().isEmpty() ? locked : options.hostnames());
  }

  static SubmitMachine withoutLock(@Nullable AbsolutePath folder, Options options) {
    return new SubmitMachine(
        null, new Located<>(Optional.ofNullable(folder), Place.nowhere()), options.hostnames());
  }
}
