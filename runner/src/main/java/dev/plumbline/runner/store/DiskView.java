package dev.plumbline.runner.store;

import static java.util.Objects.requireNonNull;

import dev.plumbline.audit.RunView;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.state.FileFacts;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A run folder on disk. It opens only regular files, since opening a pipe would never return. */
public final class DiskView implements RunView {
  private static final int TYPE = 0170000;
  private static final int REGULAR = 0100000;
  private static final int FOLDER = 0040000;
  private static final int LINK = 0120000;
  private static final int GROUP_AND_OTHERS = 0077;

  private final Path root;
  private final String prefix;
  private final AtomicLong bytesHashed = new AtomicLong();

  private final @Nullable ResultCache cache;

  public DiskView(Path root, String shownAs) {
    this(root, shownAs, null);
  }

  /**
   * With a cache, a data file is hashed again only if it has been written to. An audit must not
   * trust that.
   */
  public DiskView(Path root, String shownAs, @Nullable ResultCache cache) {
    this.cache = cache;
    this.root = root;
    this.prefix = shownAs.isEmpty() || shownAs.equals(".") ? "" : shownAs + "/";
  }

  public long bytesHashed() {
    return bytesHashed.get();
  }

  @Override
  public String name(RelativePath path) {
    return prefix + path.text();
  }

  @Override
  public Entry<List<String>> list(RelativePath folder) {
    return open(
        folder,
        FOLDER,
        (path, stat) -> {
          List<String> names = new ArrayList<>();
          try (DirectoryStream<Path> entries = Files.newDirectoryStream(path)) {
            entries.forEach(entry -> names.add(String.valueOf(entry.getFileName())));
          } catch (DirectoryIteratorException failure) {
            throw requireNonNull(failure.getCause());
          }
          Collections.sort(names);
          return new Present<>(names, (stat.mode & GROUP_AND_OTHERS) == 0);
        });
  }

  @Override
  public Entry<byte[]> read(RelativePath file, int mostBytes) {
    return open(
        file,
        REGULAR,
        (path, stat) ->
            stat.size > mostBytes
                ? new TooLarge<>()
                : new Present<>(
                    Sources.bytes(path, stat.size, mostBytes),
                    (stat.mode & GROUP_AND_OTHERS) == 0 && stat.links == 1));
  }

  @Override
  public Optional<Folder> outside(AbsolutePath home, AbsolutePath folder) {
    try {
      if (!Reads.isSameFile(root, Path.of(home.text()))) {
        return Optional.empty();
      }
      // A destination may be a link, which the merge has followed.
      Path named = Path.of(folder.text());
      Path real = Reads.exists(named) ? Reads.realPath(named) : named;
      Path parent = requireNonNull(real.getParent());
      return Optional.of(
          new Folder(
              new DiskView(parent, parent.toString()),
              new RelativePath(String.valueOf(real.getFileName()))));
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  @Override
  public List<FileFacts> inspect(List<Listed> files) {
    return files.size() == 1
        ? List.of(inspect(files.getFirst()))
        : files.parallelStream().map(this::inspect).toList();
  }

  private FileFacts inspect(Listed listed) {
    RelativePath file = listed.path();
    // The folders of records have already been listed, but a dataset's folders have not.
    Path folder = root;
    for (Path part : Path.of(file.text())) {
      if (!folder.equals(root) && Reads.isSymbolicLink(folder)) {
        return new FileFacts.Unusable(
            name(file), "its folder `" + folder.getFileName() + "` is a link");
      }
      folder = folder.resolve(part);
    }
    Entry<FileFacts> entry =
        open(
            file,
            REGULAR,
            (path, stat) ->
                new Present<>(
                    stat.size != listed.size()
                        ? new FileFacts.Unread(name(file), stat.size)
                        : cache == null
                            ? DataFiles.inspect(path, name(file), bytesHashed::addAndGet)
                            : DataFiles.inspect(path, name(file), cache),
                    true));
    if (entry instanceof Present<FileFacts> present) {
      return present.content();
    }
    return new FileFacts.Unusable(
        name(file),
        entry instanceof Unusable<FileFacts> unusable ? unusable.reason() : "it is missing");
  }

  private record Stat(int mode, int links, long size) {}

  private interface Opener<T> {
    Entry<T> open(Path path, Stat stat) throws IOException;
  }

  private <T> Entry<T> open(RelativePath relative, int type, Opener<T> opener) {
    Path path = root.resolve(relative.text());
    try {
      return Reads.patiently(() -> {
        Map<String, Object> found =
            Files.readAttributes(path, "unix:mode,nlink,size", LinkOption.NOFOLLOW_LINKS);
        Stat stat =
            new Stat(
                (int) requireNonNull(found.get("mode")),
                (int) requireNonNull(found.get("nlink")),
                (long) requireNonNull(found.get("size")));
        return (stat.mode & TYPE) == type
            ? opener.open(path, stat)
            : new Unusable<>("it is " + describe(stat.mode & TYPE));
      });
    } catch (NoSuchFileException _) {
      return new Absent<>();
    } catch (IOException failure) {
      return new Unusable<>(Sources.reason(failure));
    }
  }

  private static String describe(int type) {
    return switch (type) {
      case LINK -> "a link";
      case FOLDER -> "a folder";
      case REGULAR -> "a file";
      default -> "a pipe, socket or device";
    };
  }
}
