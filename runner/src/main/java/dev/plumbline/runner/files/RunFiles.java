package dev.plumbline.runner.files;

import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Checked;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.PlanCompiler;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A run file on disk with the files that belong to it, handed to the compiler. */
public final class RunFiles {
  private static final String PROFILE_VARIABLE = "DATA_DESIGNER_SLURM_PROFILE_FILE";
  private static final String HOME_PROFILE = ".data-designer-slurm-profile.yml";

  private final Host host;
  private final Path run;
  private final @Nullable Path namedProfile;
  private final @Nullable Path namedLock;
  private final List<Path> opened = new ArrayList<>();

  /** A profile or lock that is not named is looked for in its usual place. */
  public RunFiles(Host host, Path run, @Nullable Path profile, @Nullable Path lock) {
    this.host = host;
    this.run = run;
    this.namedProfile = profile;
    this.namedLock = lock;
  }

  public Path run() {
    return run;
  }

  public Result<Compiled> compile(Options options) {
    if (hasLock()) {
      return authored()
          .and(read(lock()), (files, lock) -> PlanCompiler.compile(files, lock, options))
          .then(compiled -> compiled);
    }
    Checked checked = check(options);
    List<Diagnostic> diagnostics = new ArrayList<>(checked.diagnostics());
    if (Files.exists(host.resolve(run))) {
      diagnostics.add(
          Diagnostic.about(
              run.toString(),
              Code.LOCK_MISSING,
              Words.fill("there is no lock at `{}`", lock()),
              "name one with `--lock`, or use `plumb check --offline`, which needs none"));
    }
    return Result.refused(diagnostics);
  }

  /** Without a lock, this machine stands in for the one that the lock would describe. */
  public Checked check(Options options) {
    if (hasLock()) {
      return new Checked(compile(options).diagnostics(), List.of());
    }
    Options here =
        options.hostnames().isEmpty()
            ? new Options(options.cluster(), host.names(), options.runId())
            : options;
    Result<Authored> authored = authored();
    return authored
        .value()
        .map(files -> PlanCompiler.check(files, folder(), here))
        .orElseGet(() -> new Checked(authored.diagnostics(), List.of()));
  }

  /** Writes the plan, but never over one of the files that it was compiled from. */
  public Result<ResolvedPlan> save(ResolvedPlan plan, Path file) {
    Path target = host.resolve(file);
    String reason = "it is one of the inputs";
    if (opened.stream().noneMatch(input -> isSameFile(input, target))) {
      try {
        AtomicFile.replace(target, plan::write);
        return Result.of(plan);
      } catch (NoSuchFileException _) {
        reason = "its folder does not exist";
      } catch (IOException failure) {
        reason = Sources.reason(failure);
      }
    }
    return Result.refused(
        Diagnostic.about(
            file.toString(),
            Code.UNWRITABLE,
            "the plan cannot be saved here: " + reason,
            "give `-o` another file"));
  }

  private Result<Authored> authored() {
    if (namedProfile == null
        && host.variable(PROFILE_VARIABLE).filter(String::isBlank).isPresent()) {
      return Result.refused(
          Diagnostic.about(
              run.toString(),
              Code.PROFILE_MISSING,
              "`" + PROFILE_VARIABLE + "` is set, but empty",
              "unset it, or set it to the profile file"));
    }
    Result<Source> source = read(run);
    return profile()
        .map(profile ->
            source.and(
                read(profile), (text, catalog) -> new Authored(text, catalog, this::neighbour)))
        .orElseGet(() -> source.map(text -> new Authored(text, null, this::neighbour)));
  }

  private Optional<Path> profile() {
    return Optional.ofNullable(namedProfile)
        .or(() -> host.variable(PROFILE_VARIABLE).map(Path::of))
        .or(() ->
            host.variable("HOME")
                .map(home -> Path.of(home, HOME_PROFILE))
                .filter(path -> Files.exists(path, LinkOption.NOFOLLOW_LINKS)));
  }

  /** {@code run.lock.json} for {@code run.yaml}, unless another is named. */
  private Path lock() {
    String name = String.valueOf(run.getFileName());
    return namedLock != null
        ? namedLock
        : run.resolveSibling(name.replaceFirst("\\.[^.]*$", "") + ".lock.json");
  }

  private boolean hasLock() {
    return namedLock != null || Files.exists(host.resolve(lock()), LinkOption.NOFOLLOW_LINKS);
  }

  private Result<Source> read(Path file) {
    opened.add(host.resolve(file));
    return Sources.read(host, file, Limits.FILE);
  }

  private Authored.Opened neighbour(LocalPath name) {
    Path shown =
        (Files.isSymbolicLink(host.resolve(run)) ? realPath() : run).resolveSibling(name.text());
    Path path = host.resolve(shown);
    opened.add(path);
    try {
      // A pipe that a run file names would have no writer, and hang the command.
      return Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()
          ? new Authored.Found(
              new Source(
                  shown.toString(), Sources.bytes(path, Files.size(path), Limits.FILE.bytes())))
          : new Authored.Missing("it is not a regular file", List.of());
    } catch (IOException failure) {
      return new Authored.Missing(Sources.reason(failure), Sources.siblings(path));
    }
  }

  /** The run file's folder with links resolved, unless a plan could not name it. */
  private @Nullable AbsolutePath folder() {
    String folder = String.valueOf(realPath().getParent());
    return AbsolutePath.FORMAT.accepts(folder) ? new AbsolutePath(folder) : null;
  }

  private Path realPath() {
    try {
      return host.resolve(run).toRealPath();
    } catch (IOException _) {
      return host.resolve(run).normalize();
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
