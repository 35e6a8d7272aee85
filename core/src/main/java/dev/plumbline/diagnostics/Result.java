package dev.plumbline.diagnostics;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** A value with any warnings, or the errors that prevented it. */
public record Result<T>(Optional<T> value, List<Diagnostic> diagnostics) {
  public Result {
    diagnostics = List.copyOf(diagnostics);
    if (value.isPresent() == diagnostics.stream().anyMatch(Diagnostic::isError)) {
      throw new IllegalArgumentException("a result has a value or errors, and never both");
    }
  }

  public static <T> Result<T> of(T value) {
    return new Result<>(Optional.of(value), List.of());
  }

  /** Asks for the value only if no diagnostic is an error. */
  public static <T> Result<T> unlessErrors(List<Diagnostic> diagnostics, Supplier<T> value) {
    return diagnostics.stream().anyMatch(Diagnostic::isError)
        ? refused(diagnostics)
        : new Result<>(Optional.of(value.get()), diagnostics);
  }

  public static <T> Result<T> refused(List<Diagnostic> diagnostics) {
    return new Result<>(Optional.empty(), diagnostics);
  }

  public static <T> Result<T> refused(Diagnostic error) {
    return refused(List.of(error));
  }

  public <U> Result<U> map(Function<T, U> convert) {
    return new Result<>(value.map(convert), diagnostics);
  }

  /** Continues with the value, if there is one, and keeps the diagnostics of both steps. */
  public <U> Result<U> then(Function<T, Result<U>> next) {
    return value.isEmpty() ? refused(diagnostics) : and(next.apply(value.get()), (_, last) -> last);
  }

  /** Combines two results that do not depend on each other, and so reports the errors of both. */
  public <U, R> Result<R> and(Result<U> other, BiFunction<T, U, R> combine) {
    List<Diagnostic> all = new ArrayList<>(diagnostics);
    all.addAll(other.diagnostics);
    return unlessErrors(all, () -> combine.apply(orElseThrow(), other.orElseThrow()));
  }

  /** The value, for callers where an error would be a bug. */
  public T orElseThrow() {
    return value.orElseThrow(() -> new IllegalStateException("refused: " + diagnostics));
  }
}
