package dev.plumbline.runner.files;

import dev.plumbline.compiler.Authored;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A run file on disk, and the way to the other files that belong with it. */
public final class RunFile {
  private static final String PROFILE_VARIABLE = "DATA_DESIGNER_SLURM_PROFILE_FILE";
  private static final String HOME_PROFILE = ".data-designer-slurm-profile.yml";

  private final Host host;
  private final Path named;
  private final List<Path> opened = new ArrayList<>();

  public RunFile(Host host, Path named) {
    this.host = host;
    this.named = named;
  }

  /** Reads the run file and the profile file, if there is one; the builder is read on demand. */
  public Result<Authored> authored(@Nullable Path profileFile) {
    Result<Source> run = read(named);
    if (profileFile == null
        && host.variable(PROFILE_VARIABLE).filter(String::isBlank).isPresent()) {
      return Result.refused(
          Diagnostic.about(
              named.toString(),
              Code.PROFILE_MISSING,
              "`" + PROFILE_VARIABLE + "` is set, but empty",
              "unset it, or set it to the profile file"));
    }
    Path profile = profileFile != null ? profileFile : usualProfile();
    if (profile == null) {
      return run.map(source -> new Authored(source, null, this::neighbour));
    }
    return run.and(
        read(profile), (source, catalog) -> new Authored(source, catalog, this::neighbour));
  }

  /** {@code run.lock.json} for {@code run.yaml}. */
  public Path usualLock() {
    String name = String.valueOf(named.getFileName());
    return named.resolveSibling(name.replaceFirst("\\.[^.]*$", "") + ".lock.json");
  }

  public Result<Source> read(Path file) {
    opened.add(host.resolve(file));
    return Sources.read(host, file, Limits.FILE);
  }

  /** The run file's folder with links resolved, unless a plan could not name it. */
  public @Nullable AbsolutePath folder() {
    String folder = String.valueOf(realPath().getParent());
    return AbsolutePath.FORMAT.accepts(folder) ? new AbsolutePath(folder) : null;
  }

  /** Whether this is one of the files that have been read, under any name. */
  public boolean hasRead(Path file) {
    return opened.stream().anyMatch(input -> isSameFile(input, host.resolve(file)));
  }

  private @Nullable Path usualProfile() {
    return host.variable(PROFILE_VARIABLE)
        .map(Path::of)
        .or(() ->
            host.variable("HOME")
                .map(home -> Path.of(home, HOME_PROFILE))
                .filter(path -> Files.exists(path, LinkOption.NOFOLLOW_LINKS)))
        .orElse(null);
  }

  private Authored.Opened neighbour(LocalPath name) {
    Path shown =
        (Files.isSymbolicLink(host.resolve(named)) ? realPath() : named)
            .resolveSibling(name.text());
    Path path = host.resolve(shown);
    opened.add(path);
    try {
      // A pipe that a run file names would have no writer, and hang the command.
      return Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()
          ? new Authored.Found(new Source(shown.toString(), Sources.bytes(path, Limits.FILE)))
          : new Authored.Missing("it is not a regular file", List.of());
    } catch (IOException failure) {
      return new Authored.Missing(Sources.reason(failure), Sources.siblings(path));
    }
  }

  private Path realPath() {
    try {
      return host.resolve(named).toRealPath();
    } catch (IOException _) {
      return host.resolve(named).normalize();
    }
  }

  private static boolean isSameFile(Path left, Path right) {
    try {
      return Files.isSameFile(left, right);
    } catch (IOException _) {
      return false;
    }
  }
}
