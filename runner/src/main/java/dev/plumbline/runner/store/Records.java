package dev.plumbline.runner.store;

import dev.plumbline.audit.RunView;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.state.Recorded;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * Reads and writes a run's records. Each record is checked against its format's rules in both
 * directions.
 */
public record Records(Store store) {
  public <T> Optional<Recorded<T>> find(RecordFormat<T> format, RelativePath file)
      throws RunnerException {
    Optional<byte[]> bytes = bytes(file, format.limits().bytes());
    return bytes.isEmpty()
        ? Optional.empty()
        : Optional.of(
            RunnerException.valueOrThrow(
                format.read(new Source(store.view().name(file), bytes.get()))));
  }

  public <T> Optional<T> value(RecordFormat<T> format, RelativePath file) throws RunnerException {
    return find(format, file).map(Recorded::value);
  }

  /** For a record that only informs: one that cannot be read counts as absent. */
  public <T> Optional<T> advisory(RecordFormat<T> format, RelativePath file) {
    return RunnerException.catching("", () -> value(format, file)).value().flatMap(found -> found);
  }

  public <T> Recorded<T> require(RecordFormat<T> format, RelativePath file) throws RunnerException {
    return find(format, file).orElseThrow(() -> damaged(file, "it is missing"));
  }

  public Optional<byte[]> bytes(RelativePath file, int mostBytes) throws RunnerException {
    return switch (store.view().read(file, mostBytes)) {
      case RunView.Present<byte[]> present -> Optional.of(present.content());
      case RunView.Absent<byte[]> _ -> Optional.empty();
      case RunView.TooLarge<byte[]> _ -> throw damaged(file, "it is too large");
      case RunView.Unusable<byte[]> unusable -> throw unreadable(file, unusable);
    };
  }

  /** The names in a folder; none if there is no such folder. */
  public List<String> list(RelativePath folder) throws RunnerException {
    RunView.Entry<List<String>> entry = store.view().list(folder);
    if (entry instanceof RunView.Unusable<List<String>> unusable) {
      throw unreadable(folder, unusable);
    }
    return entry instanceof RunView.Present<List<String>> present ? present.content() : List.of();
  }

  /** A record that is not yet written, so that a join can check it first. */
  public <T> Recorded<T> draft(RecordFormat<T> format, RelativePath file, T value) {
    return format.record(store.view().name(file), value).orElseThrow();
  }

  /** Whether the file now has this value, whoever wrote it. */
  public <T> boolean create(RecordFormat<T> format, RelativePath file, T value)
      throws RunnerException {
    return store.create(file, draft(format, file, value).source().bytes());
  }

  /** Proposes a value, and returns the value that was written first. */
  public <T> T agree(RecordFormat<T> format, RelativePath file, T proposal) throws RunnerException {
    return create(format, file, proposal) ? proposal : require(format, file).value();
  }

  public <T> void replace(RecordFormat<T> format, RelativePath file, T value)
      throws RunnerException {
    store.replace(file, draft(format, file, value).source().bytes());
  }

  /** Replaces a record with its next version, unless a transition rule forbids that. */
  public <T> void advance(
      RecordFormat<T> format,
      RelativePath file,
      T next,
      Function<Recorded<T>, List<Diagnostic>> step)
      throws RunnerException {
    Recorded<T> draft = draft(format, file, next);
    store.replace(
        file,
        RunnerException.valueOrThrow(Result.unlessErrors(step.apply(draft), draft::source))
            .bytes());
  }

  private RunnerException unreadable(RelativePath file, RunView.Unusable<?> failure) {
    return RunView.isTemporary(failure.reason())
        ? RunnerException.of(
                Code.UNAVAILABLE,
                "`{}` cannot be read: {}",
                store.view().name(file),
                failure.reason())
            .help("try again when the file system answers")
        : damaged(file, failure.reason());
  }

  private RunnerException damaged(RelativePath file, String reason) {
    return RunnerException.of(
            Code.LAYOUT, "`{}` cannot be read: {}", store.view().name(file), reason)
        .help("`plumb verify` names all damage to the run");
  }
}
