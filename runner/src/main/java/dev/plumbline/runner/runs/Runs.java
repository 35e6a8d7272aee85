package dev.plumbline.runner.runs;

import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.RunId;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.runner.locking.ProfileSurvey;
import dev.plumbline.runner.project.ProfileFile;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.project.RunFolders;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.store.DiskStore;
import dev.plumbline.runner.store.Journal;
import dev.plumbline.runner.store.Plans;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds runs. */
public final class Runs {
  private Runs() {}

  public static boolean isRun(Path folder) {
    return Reads.exists(folder.resolve(RunFolder.RUN));
  }

  public static Run open(Host host, Path folder) throws RunnerException {
    StoredPlan plan = Plans.in(host, folder);
    Path planned = Path.of(plan.folder().root().text());
    try {
      if (!Reads.exists(planned) || !Reads.isSameFile(planned, folder)) {
        throw RunnerException.of(
                Code.RUN_FOREIGN, "`{}` is a copy of a run that belongs at `{}`", folder, planned)
            .help("use that folder; `plumb verify` also works on a copy");
      }
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.UNREADABLE, planned, failure);
    }
    return Run.open(plan, DiskStore.at(planned));
  }

  /** The workspace's runs, oldest first. */
  public static List<Path> in(Workspace workspace) {
    return RunFolders.in(workspace, _ -> true).stream()
        .filter(Runs::isRun)
        .sorted(
            Comparator.comparing(
                folder -> Reads.modified(folder.resolve(RunFolder.RUN)).orElse(Instant.EPOCH)))
        .toList();
  }

  /**
   * The profile's workspace. Without a profile file, the built-in profile's workspace for a run
   * file in {@code folder}.
   */
  public static Workspace workspace(ProfileFile profile, Options options, Path folder)
      throws RunnerException {
    return profile.path().isPresent()
        ? RunnerException.valueOrThrow(ProfileSurvey.select(profile, options)).workspace()
        : new Workspace(new AbsolutePath(folder.resolve(".plumb").toString()));
  }

  /**
   * Finds a run by folder, run file, id, prefix of an id, or job id. With no name, returns the
   * latest run.
   */
  public static Path find(ProfileFile profile, Options options, Optional<String> name)
      throws RunnerException {
    return find(profile, options, name, null);
  }

  /** The same, with an id looked up in this workspace. If it is null, the profile's is used. */
  public static Path find(
      ProfileFile profile, Options options, Optional<String> name, @Nullable Workspace known)
      throws RunnerException {
    Host host = profile.host();
    Path path = host.resolve(Path.of(name.orElse(""))).normalize();
    if (name.isPresent() && isRun(path)) {
      return path;
    }
    if (name.isPresent()
        && path.endsWith("merge-output")
        && isRun(path.resolve("..").normalize())) {
      return path.resolve("..").normalize();
    }
    if (name.isPresent() && Reads.isRegularFile(path)) {
      return ofFile(new RunFiles(profile, Path.of(name.get()), null), profile, options);
    }
    Workspace workspace =
        known != null ? known : workspace(profile, options, host.workingDirectory());
    List<Path> all = in(workspace);
    String wanted = name.orElse("");
    List<Path> matches =
        Stream.<Predicate<Path>>of(
                run -> id(run).equals(wanted),
                run -> id(run).startsWith(wanted),
                run -> hasJob(run, wanted))
            .map(matcher -> all.stream().filter(matcher).toList())
            .filter(found -> !found.isEmpty())
            .findFirst()
            .orElseThrow(() ->
                RunnerException.of(
                        Code.RUN_UNKNOWN,
                        "`{}` has no run{}",
                        workspace.root(),
                        name.map(text -> " `" + text + "`").orElse("s"))
                    .help(
                        "{}",
                        Spelling.didYouMean(wanted, all.stream().map(Runs::id).toList())
                            .orElse(
                                "name its run file or folder, or give its `--profile-file`; `plumb runs` lists them")));
    return name.isPresent() ? only(wanted, matches) : matches.getLast();
  }

  /** The one folder that this name may mean. */
  public static Path only(String wanted, List<Path> matches) throws RunnerException {
    if (matches.size() > 1) {
      throw RunnerException.of(
              Code.RUN_UNKNOWN,
              "`{}` may be {}",
              wanted,
              Words.or(matches.stream().map(Runs::id).toList()))
          .help("give more of its id");
    }
    return matches.getFirst();
  }

  /**
   * The latest run that the file compiles to now, with or without {@code --reuse}. If the file was
   * edited after submission, the latest run with its name.
   */
  private static Path ofFile(RunFiles files, ProfileFile profile, Options options)
      throws RunnerException {
    Optional<Result<StoredPlan>> saved = files.savedPlan();
    Optional<Path> exact =
        saved.isPresent()
            ? saved
                .get()
                .value()
                .map(stored -> folderOf(stored.plan()))
                .filter(Runs::isRun)
                .map(run -> latestForm(files.host(), run))
            : files
                .read()
                .value()
                .flatMap(contents ->
                    contents
                        .compile(options, null)
                        .value()
                        .flatMap(plain ->
                            latestOf(
                                files.host(), new Replanning(contents, options, plain.plan()))));
    if (exact.isPresent()) {
      return exact.get();
    }
    Workspace workspace = workspace(profile, options, Path.of(String.valueOf(files.folder())));
    return named(workspace, files.name().orElse("")).reversed().stream()
        .findFirst()
        .orElseThrow(() ->
            RunnerException.of(
                    Code.RUN_UNKNOWN,
                    "`{}` has not been submitted to `{}`",
                    files.run(),
                    workspace.root())
                .help("start it with `plumb run {}`", files.run()));
  }

  /**
   * The latest run that these files have started: with or without {@code --reuse}, as a copy, or
   * through {@code accept}.
   */
  public static Optional<Path> latestOf(Host host, Replanning files) {
    Path plain = folderOf(files.plain());
    Path last = withCopies(plain).getLast();
    return laterThan(last)
        .filter(run -> planIn(host, run).flatMap(files::of).isPresent())
        .findFirst()
        .or(() -> Optional.of(plain).filter(Runs::isRun))
        .map(run -> latestForm(host, run));
  }

  private static Path latestForm(Host host, Path run) {
    return accepting(host, withCopies(run).getLast());
  }

  /** The run that has accepted this run's failed records, or else this run. */
  public static Path accepting(Host host, Path failed) {
    return laterThan(failed)
        .filter(run ->
            planIn(host, run)
                .map(ResolvedPlan::reuse)
                .filter(reuse -> reuse.isAcceptance() && reuse.runId().text().equals(id(failed)))
                .isPresent())
        .findFirst()
        .orElse(failed);
  }

  /** The runs of this one's name, newest first. They are all later if this one does not exist. */
  private static Stream<Path> laterThan(Path run) {
    Workspace workspace =
        new Workspace(new AbsolutePath(run.resolve("../..").normalize().toString()));
    return named(workspace, RunId.nameIn(id(run)).orElse(id(run))).reversed().stream()
        .takeWhile(other -> !other.equals(run));
  }

  private static Optional<ResolvedPlan> planIn(Host host, Path run) {
    return RunnerException.catching("", () -> Plans.in(host, run).plan()).value();
  }

  public static Path folderOf(ResolvedPlan plan) {
    return Path.of(plan.folder().root().text());
  }

  /** The id of another copy of this plan's run; empty if there is no such run yet. */
  public static Optional<RunId> nextCopy(ResolvedPlan plan) {
    Path run = folderOf(plan);
    return Optional.of(plan.runId() + "-" + (withCopies(run).size() + 1))
        .filter(id -> isRun(run) && Identifier.FORMAT.accepts(id))
        .map(RunId::new);
  }

  /** A run and the numbered copies of it, oldest first. */
  public static List<Path> withCopies(Path run) {
    return Stream.concat(
            Stream.of(run),
            Stream.iterate(2, copy -> copy + 1)
                .map(copy -> run.resolveSibling(id(run) + "-" + copy))
                .takeWhile(Runs::isRun))
        .toList();
  }

  public static List<Path> named(Workspace workspace, String name) {
    return in(workspace).stream()
        .filter(run -> RunId.nameIn(id(run)).equals(Optional.of(name)))
        .toList();
  }

  private static boolean hasJob(Path run, String job) {
    try {
      return job.matches("[0-9]{1,18}(_[0-9]+)?")
          && new Journal(new Records(DiskStore.at(run)))
              .read().stream()
                  .anyMatch(
                      each -> each.job().equals(Optional.of(Long.valueOf(job.split("_", 2)[0]))));
    } catch (RunnerException _) {
      return false;
    }
  }

  public static String id(Path run) {
    return String.valueOf(run.getFileName());
  }
}
