package dev.plumbline.runner.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.audit.RunView;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Shape;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Caches slow results in the user's cache folder, keyed by everything that they depend on. Losing
 * the cache costs only time, so cache errors are ignored.
 */
public final class ResultCache {
  /**
   * A file may change twice within one tick of its file system's clock, and keep the same
   * timestamp.
   */
  private static final Duration COARSEST_TICK = Duration.ofSeconds(1);

  private static final int BUFFER_BYTES = 1 << 17;

  private final @Nullable Path folder;
  private final String build;

  public ResultCache(Host host) {
    this.folder =
        host.folder("XDG_CACHE_HOME", ".cache")
            .map(cache -> cache.resolve("plumbline"))
            .orElse(null);
    this.build = Packaged.VERSION + host.setting("PLUMB_HOME").orElse("");
  }

  /**
   * The cached answer to a question about these files. It is computed again only if one of the
   * files or Plumbline has changed.
   */
  public <T> T getOrCompute(
      String question, List<Path> files, Shape<T> shape, RunnerException.Work<T> work)
      throws RunnerException {
    return getOrCompute(question, files, shape, work, _ -> true);
  }

  /** The same, but caches only the answers that the predicate accepts. */
  public <T> T getOrCompute(
      String question,
      List<Path> files,
      Shape<T> shape,
      RunnerException.Work<T> work,
      Predicate<T> shouldCache)
      throws RunnerException {
    return forAnyBuild(build + question, files, shape, work, shouldCache);
  }

  private <T> T forAnyBuild(
      String question,
      List<Path> files,
      Shape<T> shape,
      RunnerException.Work<T> work,
      Predicate<T> shouldCache)
      throws RunnerException {
    List<Stamp> stamps = stamps(files);
    Path entry =
        folder == null
            ? null
            : folder.resolve(Sha256.of((question + stamps).getBytes(UTF_8)).hex());
    Optional<T> known =
        Optional.ofNullable(entry)
            .flatMap(ResultCache::read)
            .flatMap(bytes -> Json.bind(shape, bytes));
    if (known.isPresent()) {
      return known.get();
    }
    T answer = work.run();
    Instant settled = Instant.now().minus(COARSEST_TICK);
    if (entry != null
        && shouldCache.test(answer)
        && stamps.equals(stamps(files))
        && stamps.stream().allMatch(stamp -> stamp.changed.isBefore(settled))) {
      write(entry, shape.write(answer));
    }
    return answer;
  }

  /** A file's digest. {@code ifUnreadable} is the code to report if the file cannot be read. */
  public Sha256 digest(Path file, Code ifUnreadable) throws RunnerException {
    return forAnyBuild(
        "sha256", List.of(file), Sha256.SHAPE, () -> hash(file, ifUnreadable), _ -> true);
  }

  /** A file's digest, without the cache. */
  public static Sha256 hash(Path file, Code ifUnreadable) throws RunnerException {
    try {
      return Reads.patiently(() -> {
        try (InputStream input = Sources.openRegular(file)) {
          MessageDigest digest = Sha256.newDigest();
          byte[] buffer = new byte[BUFFER_BYTES];
          for (int read; (read = input.read(buffer)) >= 0; ) {
            digest.update(buffer, 0, read);
          }
          return Sha256.of(digest);
        }
      });
    } catch (IOException failure) {
      throw RunnerException.unreadable(ifUnreadable, file, failure);
    }
  }

  /** {@code changed} is the ctime, which no tool can set back. */
  private record Stamp(Path path, String facts, Instant changed) {}

  private static List<Stamp> stamps(List<Path> files) {
    return files.stream().map(ResultCache::stamp).toList();
  }

  private static Stamp stamp(Path file) {
    try {
      Map<String, Object> facts =
          new TreeMap<>(
              Reads.patiently(
                  () -> Files.readAttributes(file, "unix:size,ino,lastModifiedTime,ctime")));
      return new Stamp(
          file, facts.toString(), ((FileTime) requireNonNull(facts.get("ctime"))).toInstant());
    } catch (IOException failure) {
      // A file that the disk cannot show may be changing, so nothing is cached for it.
      return RunView.isTemporary(Sources.reason(failure))
          ? new Stamp(file, "unknown", Instant.MAX)
          : new Stamp(file, "absent", Instant.EPOCH);
    }
  }

  private static Optional<byte[]> read(Path entry) {
    try {
      return Optional.of(Files.readAllBytes(entry));
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  private static void write(Path entry, Node answer) {
    try {
      Folders.make(requireNonNull(entry.getParent()));
      AtomicFile.replace(entry, sink -> Canonical.COMPACT.write(answer, sink));
    } catch (IOException _) {
      // The result will be computed again next time.
    }
  }
}
