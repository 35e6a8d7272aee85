package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Lock;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Strictness;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A run file's lock on disk. For a run file with stages, it has a lock for each. */
public record LockFile(RunFiles files) {
  private static final String STAGES = "stages";

  /**
   * What writing has done.
   *
   * @param changes empty if the file is new, or was left as it was
   */
  public record Written(Path file, boolean isNew, List<String> changes) {}

  /**
   * The locks by stage, or the only one under the empty name. A damaged lock is not silently
   * replaced, because its pinned commits would change.
   */
  Result<Map<String, Lock>> read() {
    if (!files.hasLock()) {
      return Result.of(Map.of());
    }
    return Sources.readRegular(files.host(), files.lock(), Limits.FILE)
        .then(source -> {
          Findings findings = new Findings();
          Place root = Loader.json(source, findings);
          Map<String, Lock> locks =
              root.at(STAGES).isWritten()
                  ? Lock.BY_STAGE.read(root, Strictness.AUTHORED, findings).value()
                  : Map.of("", Lock.SHAPE.read(root, Strictness.AUTHORED, findings).value());
          return findings.hasErrors()
              ? Result.refused(
                  findings.diagnostics().stream()
                      .limit(1)
                      .map(each ->
                          new Diagnostic(
                              each.code(),
                              each.message(),
                              each.location(),
                              "restore the lock, or make a new one with `plumb lock --update`",
                              each.related()))
                      .toList())
              : Result.of(locks);
        });
  }

  boolean hasStages() {
    return files.hasLock()
        && Sources.readRegular(files.host(), files.lock(), Limits.FILE)
            .value()
            .flatMap(source -> Json.parse(source.bytes()))
            .map(lock -> lock.get(STAGES))
            .isPresent();
  }

  Written write(Node lock) throws RunnerException {
    Path file = files.host().resolve(files.lock());
    byte[] bytes = Canonical.PRETTY.bytes(lock);
    try {
      byte[] before = Reads.isRegularFile(file) ? Reads.allBytes(file) : null;
      if (!Arrays.equals(before, bytes)) {
        AtomicFile.replace(file, bytes);
      }
      Optional<Node> old = Optional.ofNullable(before).flatMap(Json::parse);
      return new Written(
          files.lock(), old.isEmpty(), old.map(was -> changes(was, lock)).orElse(List.of()));
    } catch (IOException failure) {
      throw RunnerException.unwritable(files.lock(), failure);
    }
  }

  private static List<String> changes(Node before, Node after) {
    if (!(after.get(STAGES) instanceof Node.Mapping stages)) {
      return before.get(STAGES) == null
          ? LockChanges.between(before, after)
          : List.of("the run has no stages now");
    }
    Node old = requireNonNullElse(before.get(STAGES), Node.Mapping.EMPTY);
    return stages.entries().stream()
        .flatMap(stage ->
            old.get(stage.name()) == null
                ? Stream.of(Words.fill("the stage `{}` is new", stage.name()))
                : LockChanges.between(requireNonNull(old.get(stage.name())), stage.value())
                    .stream())
        .distinct()
        .toList();
  }
}
