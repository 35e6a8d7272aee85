package dev.plumbline.runner.project;

import dev.plumbline.benchmark.BenchmarkFile;
import dev.plumbline.compiler.Authored;
import dev.plumbline.compiler.Checked;
import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.PlanCompiler;
import dev.plumbline.compiler.PlanOutline;
import dev.plumbline.compiler.PlanReader;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Severity;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Place;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run file on disk with the files that belong to it, handed to the compiler. */
public final class RunFiles {

  private final Host host;
  private final Path run;
  private final ProfileFile profile;
  private final @Nullable Path namedLock;
  private final @Nullable Source text;
  private final List<Path> opened = new ArrayList<>();

  /** If {@code lock} is null, the lock file's default path is used. */
  public RunFiles(ProfileFile profile, Path run, @Nullable Path lock) {
    this(profile, run, lock, null);
  }

  private RunFiles(ProfileFile profile, Path run, @Nullable Path lock, @Nullable Source text) {
    this.text = text;
    this.host = profile.host();
    this.run = run;
    this.profile = profile;
    this.namedLock = lock;
  }

  /** A copy that uses {@code other} as the content of the run file. */
  public RunFiles withSource(Source other) {
    return new RunFiles(profile, run, namedLock, other);
  }

  public Path run() {
    return run;
  }

  public Host host() {
    return host;
  }

  public boolean namesLock() {
    return namedLock != null;
  }

  /** Compiles from the files alone. The lock file must exist. */
  public Result<Compiled> compile(Options options) {
    return read().then(files -> files.compile(options, null));
  }

  /** The files as they were at one moment, so that they give the same plan each time. */
  public record Contents(Authored authored, Source lock) {
    public Result<Compiled> compile(Options given, @Nullable Reuse reuse) {
      Options options = KeptSizes.apply(this, given, reuse);
      Result<Compiled> strict = PlanCompiler.compile(authored, lock, options, reuse);
      if (strict.diagnostics().stream().noneMatch(each -> each.severity() == Severity.ALLOWABLE)) {
        return strict;
      }
      Result<Compiled> tolerant =
          PlanCompiler.compile(authored, lock, options.to(Options.Use.COMPARE), reuse);
      return tolerant.value().map(Compiled::plan).filter(EarlierReleases::haveStarted).isPresent()
          ? tolerant
          : strict;
    }
  }

  public Result<Contents> read() {
    return authored().and(read(lock()), Contents::new);
  }

  /** Without a lock, this machine is used in place of the one that the lock would describe. */
  public Checked check(Options options) {
    if (hasLock()) {
      return new Checked(compile(options).diagnostics(), List.of());
    }
    Options here = host.completing(options);
    Result<Authored> authored = authored();
    return authored
        .value()
        .map(files -> PlanCompiler.check(files, folder(), here))
        .orElseGet(() -> new Checked(authored.diagnostics(), List.of()));
  }

  /** The outline of the run file, or of a saved plan given in its place. */
  public Result<PlanOutline> outline(Options options) {
    return savedPlan()
        .map(plan -> plan.map(PlanOutline::of))
        .orElseGet(() ->
            authored()
                .then(files ->
                    PlanOutline.of(
                        files, folder(), host.completing(options).to(Options.Use.COMPARE))));
  }

  /** The saved plan in the file. Empty if the file is not a plan. */
  public Optional<Result<StoredPlan>> savedPlan() {
    return Sources.readRegular(host, run, Limits.PLAN)
        .value()
        .filter(PlanReader::looksLikePlan)
        .map(PlanReader::read);
  }

  /** The run's {@code name}, whatever else is wrong with the file. */
  public Optional<String> name() {
    return root().map(root -> root.at("name").spelling());
  }

  /** The run file, as far as it can be parsed. */
  public Optional<Place> root() {
    return Sources.readRegular(host, run, Limits.FILE)
        .value()
        .map(source -> Loader.authored(source, new Findings()));
  }

  /** Writes the plan, but never over one of the files that it was compiled from. */
  public Result<ResolvedPlan> save(ResolvedPlan plan, Path file) {
    Path target = host.resolve(file);
    String reason = "it is one of the inputs";
    if (Stream.concat(opened.stream(), Stream.of(host.resolve(lock())))
        .noneMatch(input -> isSameFile(input, target))) {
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

  public Result<Authored> authored() {
    Map<LocalPath, Authored.Opened> neighbours = new HashMap<>();
    profile.path().ifPresent(path -> opened.add(host.resolve(path)));
    return (text == null ? read(run).then(RunFiles::unlessBenchmark) : Result.of(text))
        .and(
            profile.read(),
            (source, catalog) ->
                new Authored(
                    source,
                    catalog.orElse(null),
                    name -> neighbours.computeIfAbsent(name, this::neighbour)));
  }

  /**
   * The profile file with links resolved. Null if there is none, or its path is not allowed in a
   * plan.
   */
  public @Nullable AbsolutePath catalogPath() {
    return profile
        .path()
        .map(this::realPath)
        .filter(Reads::isRegularFile)
        .map(RunFiles::nameable)
        .orElse(null);
  }

  /** {@code run.lock.json} for {@code run.yaml}, unless another is named. */
  public Path lock() {
    String name = String.valueOf(run.getFileName());
    return namedLock != null
        ? namedLock
        : run.resolveSibling(name.replaceFirst("\\.[^.]*$", "") + ".lock.json");
  }

  /** A lock that cannot be read counts, so that it is not replaced. */
  public boolean hasLock() {
    return namedLock != null || !Reads.isMissing(host.resolve(lock()), LinkOption.NOFOLLOW_LINKS);
  }

  private static Result<Source> unlessBenchmark(Source source) {
    return BenchmarkFile.looksLikeOne(source)
        ? Result.refused(
            Diagnostic.about(
                source.name(),
                Code.BENCHMARK_BASE,
                "this is a benchmark, and not a run file",
                "`plumb benchmark run --dry-run` checks it"))
        : Result.of(source);
  }

  private Result<Source> read(Path file) {
    opened.add(host.resolve(file));
    return Sources.read(host, file, Limits.FILE);
  }

  public Authored.Opened neighbour(LocalPath name) {
    Path shown =
        (Reads.isSymbolicLink(host.resolve(run)) ? realPath(run) : run).resolveSibling(name.text());
    Path path = host.resolve(shown);
    opened.add(path);
    try {
      // A pipe that a run file names would have no writer, and hang the command.
      return Reads.patiently(() ->
          Files.readAttributes(path, BasicFileAttributes.class).isRegularFile()
              ? new Authored.Found(
                  new Source(
                      shown.toString(), Sources.bytes(path, Files.size(path), Limits.FILE.bytes())))
              : new Authored.Missing("it is not a regular file", List.of()));
    } catch (IOException failure) {
      return new Authored.Missing(Sources.reason(failure), Sources.siblings(path));
    }
  }

  /** The run file's folder with links resolved. Null if its path is not allowed in a plan. */
  public @Nullable AbsolutePath folder() {
    return nameable(realPath(run).getParent());
  }

  private static @Nullable AbsolutePath nameable(@Nullable Path path) {
    return AbsolutePath.FORMAT.accepts(String.valueOf(path))
        ? new AbsolutePath(String.valueOf(path))
        : null;
  }

  private Path realPath(Path named) {
    try {
      return Reads.realPath(host.resolve(named));
    } catch (IOException _) {
      return host.resolve(named).normalize();
    }
  }

  private static boolean isSameFile(Path left, Path right) {
    try {
      return Reads.isSameFile(left, right);
    } catch (IOException _) {
      return false;
    }
  }
}
