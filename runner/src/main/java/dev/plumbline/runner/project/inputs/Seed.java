package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.shape.Place;
import dev.plumbline.wire.SeedFile;
import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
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

  /** Empty for a folder of documents, whose rows only its reader knows. */
  public Optional<Long> rows() {
    return tables.stream().map(SeedFile::rows).reduce(Long::sum);
  }

  /** Reads the seed in the way that this builder does. */
  public static Seed of(Path path, Builder builder, ResultCache cache) throws RunnerException {
    return builder.seedIsFolder()
        ? ofFolder(path, builder.seed().at("source"), cache)
        : ofTable(path, cache);
  }

  /**
   * A table is one file, a folder, or all files that match a path such as {@code data/*.parquet}.
   */
  static Seed ofTable(Path path, ResultCache cache) throws RunnerException {
    Matcher wildcard = WILDCARD.matcher(String.valueOf(path.getFileName()));
    List<Path> files = List.of(path);
    Sha256 pin;
    if (Reads.isDirectory(path)) {
      files = new SeedFolder(path).tables();
      pin = digest(path, files, cache);
    } else if (wildcard.matches() && !Reads.exists(path)) {
      Path folder = requireNonNull(path.getParent());
      files = new SeedFolder(folder).matching(wildcard.group(1), wildcard.group(2));
      pin = digest(folder, files, cache);
    } else {
      pin = cache.digest(path, Code.INPUT_MISSING);
    }
    List<SeedFile> tables = new ArrayList<>();
    for (Path file : files) {
      tables.add(
          cache.getOrCompute("table", List.of(file), SeedFile.SHAPE, () -> SeedRows.count(file)));
    }
    if (tables.stream().allMatch(table -> table.rows() == 0)) {
      throw RunnerException.of(Code.SEED_FILE, "the seed `{}` has no rows", path)
          .help("give it at least one, below the header if it is CSV");
    }
    return new Seed(pin, tables);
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
      return new Seed(digest(folder, files, cache), List.of());
    } catch (PatternSyntaxException _) {
      throw RunnerException.of(Code.SEED_FILE, "`{}` is not a pattern of file names", pattern)
          .help("close its `[`");
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.INPUT_MISSING, folder, failure);
    }
  }

  private static Sha256 digest(Path folder, List<Path> files, ResultCache cache)
      throws RunnerException {
    // One cache entry for all files: a folder of documents may have a million files.
    return cache.getOrCompute(
        "listing of " + folder,
        files,
        Sha256.SHAPE,
        () -> {
          MessageDigest digest = Sha256.newDigest();
          for (Path file : files) {
            digest.update(
                (folder.relativize(file) + "\0" + ResultCache.hash(file, Code.INPUT_MISSING) + "\0")
                    .getBytes(UTF_8));
          }
          return Sha256.of(digest);
        });
  }
}
