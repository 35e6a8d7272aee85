package dev.plumbline.runner.project.inputs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Pin;
import dev.plumbline.resolve.Builder;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shapes;
import dev.plumbline.wire.SeedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * The contents of a seed on disk.
 *
 * @param pin for one file, its digest; for several, the digest of their names and digests
 * @param tables empty for a folder of documents
 */
public record Seed(Sha256 pin, List<SeedFile> tables) {
  private static final Pattern WILDCARD = Pattern.compile("(.*)\\*(.*)");

  /** Empty if the rows are not counted. Only its reader knows those of a folder of documents. */
  public Optional<Long> rows() {
    return tables.stream().map(SeedFile::rows).filter(Objects::nonNull).reduce(Long::sum);
  }

  /** Pins the seed, and checks and counts its rows. */
  public static Seed of(Path path, Builder builder, ResultCache cache) throws RunnerException {
    return builder.seedIsFolder() ? pinned(path, builder, cache) : ofTable(path, cache);
  }

  /** Pins the files that this builder reads, and parses none of them. */
  public static Seed pinned(Path path, Builder builder, ResultCache cache) throws RunnerException {
    return builder.seedIsFolder()
        ? ofFolder(path, builder.seed().at("source"), cache)
        : pinnedTable(path, cache);
  }

  static Seed ofTable(Path path, ResultCache cache) throws RunnerException {
    Seed pinned = pinnedTable(path, cache);
    List<SeedFile> tables = new ArrayList<>();
    for (SeedFile table : pinned.tables) {
      tables.add(
          cache.getOrCompute(
              "table " + table.sha256(),
              List.of(Path.of(table.path())),
              SeedFile.SHAPE,
              () -> SeedRows.count(table)));
    }
    Seed counted = new Seed(pinned.pin, tables);
    if (counted.rows().orElse(0L) == 0) {
      throw RunnerException.of(Code.SEED_FILE, "the seed `{}` has no rows", path)
          .help("give it at least one, below the header if it is CSV");
    }
    return counted;
  }

  /**
   * A table is one file, a folder, or all files that match a path such as {@code data/*.parquet}.
   */
  private static Seed pinnedTable(Path path, ResultCache cache) throws RunnerException {
    Matcher wildcard = WILDCARD.matcher(String.valueOf(path.getFileName()));
    if (Reads.isDirectory(path)) {
      return ofTables(path, new SeedFolder(path).tables(), cache);
    }
    if (wildcard.matches() && !Reads.exists(path)) {
      Path folder = requireNonNull(path.getParent());
      return ofTables(
          folder, new SeedFolder(folder).matching(wildcard.group(1), wildcard.group(2)), cache);
    }
    Sha256 pin = cache.digest(path, Code.INPUT_MISSING);
    return new Seed(pin, List.of(table(path, pin)));
  }

  private static Seed ofTables(Path folder, List<Path> files, ResultCache cache)
      throws RunnerException {
    List<Sha256> digests =
        cache.getOrCompute("digests", files, Shapes.list(Sha256.SHAPE), () -> hashes(files));
    List<SeedFile> tables = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      tables.add(table(files.get(i), digests.get(i)));
    }
    return new Seed(pin(folder, files, digests), tables);
  }

  private static SeedFile table(Path file, Sha256 digest) throws RunnerException {
    return new SeedFile(file.toString(), SeedName.require(file).format(), digest, null, null);
  }

  /**
   * Covers only the files that match the source's pattern. Other files, such as the lock itself,
   * may change.
   */
  private static Seed ofFolder(Path folder, Place source, ResultCache cache)
      throws RunnerException {
    String pattern = requireNonNullElse(source.at("file_pattern").string(), "*");
    boolean isFlat =
        source.at("recursive").node() instanceof Node.Bool recursive && !recursive.value();
    try {
      PathMatcher matcher =
          folder.getFileSystem().getPathMatcher("glob:" + pattern.replaceAll("[{}\\\\]", "\\\\$0"));
      List<Path> files =
          (isFlat ? Folders.list(folder) : Folders.walkThroughLinks(folder))
              .stream()
                  .filter(file -> Reads.isRegularFile(file) && matcher.matches(file.getFileName()))
                  .toList();
      if (files.isEmpty()
          || files.stream().anyMatch(file -> file.toString().endsWith(".lock.json"))) {
        throw RunnerException.of(
                Code.SEED_FILE,
                files.isEmpty()
                    ? "no file in `{}` matches `{}`"
                    : "`{}` contains a lock that matches `{}`, so it would never stop changing",
                folder,
                pattern)
            .help("keep the seed's files in a folder of their own, and check `file_pattern`");
      }
      // One cache entry for all files: a folder of documents may have a million files.
      Sha256 pin =
          cache.getOrCompute(
              "listing of " + folder, files, Sha256.SHAPE, () -> pin(folder, files, hashes(files)));
      return new Seed(pin, List.of());
    } catch (PatternSyntaxException _) {
      throw RunnerException.of(Code.SEED_FILE, "`{}` is not a pattern of file names", pattern)
          .help("close its `[`");
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.INPUT_MISSING, folder, failure);
    }
  }

  private static List<Sha256> hashes(List<Path> files) throws RunnerException {
    List<Sha256> digests = new ArrayList<>();
    for (Path file : files) {
      digests.add(ResultCache.hash(file, Code.INPUT_MISSING));
    }
    return digests;
  }

  private static Sha256 pin(Path folder, List<Path> files, List<Sha256> digests) {
    return Pin.Content.digestOf(
        files.stream().map(file -> folder.relativize(file).toString()).toList(), digests);
  }
}
