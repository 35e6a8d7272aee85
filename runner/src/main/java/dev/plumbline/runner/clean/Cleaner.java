package dev.plumbline.runner.clean;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.Lock;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.reconcile.RunSnapshot;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.runner.locking.Bundle;
import dev.plumbline.runner.locking.python.OwnEnvironment;
import dev.plumbline.runner.protocol.Run;
import dev.plumbline.runner.runs.KeptServers;
import dev.plumbline.runner.runs.RunSession;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.stages.WorkflowSession;
import dev.plumbline.runner.stages.Workflows;
import dev.plumbline.runner.store.Plans;
import dev.plumbline.runner.store.PreviewFolder;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.stages.Workflow;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds what a workspace no longer needs. Where it cannot tell who uses a file, the file stays. */
public final class Cleaner {
  private static final Pattern BUNDLE = Pattern.compile("([0-9a-f]{64})(\\.tar\\.gz)?");
  private static final Pattern ENVIRONMENT =
      Pattern.compile("(python-[0-9a-f]{12})(\\.[-0-9a-f]{36})?");
  private static final Pattern UNFINISHED =
      Pattern.compile("\\.plumb\\..*\\.tmp|[0-9a-f]{64}\\.\\w{6}");

  /** A younger file may be one that another command is still writing. */
  private static final Duration SETTLED = Duration.ofDays(1);

  private final Host host;
  private final Workspace workspace;
  private final List<Leftover> found = new ArrayList<>();
  private final Set<String> bundles = new HashSet<>();
  private final Set<AbsolutePath> pythons = new HashSet<>();
  private final Set<String> unknown = new TreeSet<>();
  private boolean isInUse;

  /** {@code unknownRuns} cannot be read or are damaged, so all that they may need is kept. */
  public record Survey(List<Leftover> leftovers, List<String> unknownRuns) {}

  private Cleaner(Host host, Workspace workspace) {
    this.host = host;
    this.workspace = workspace;
  }

  public static Survey survey(Host host, Workspace workspace) throws RunnerException {
    Cleaner cleaner = new Cleaner(host, workspace);
    for (Path folder : entries(workspace.runs())) {
      cleaner.addLeftovers(folder);
    }
    // Verifying may take minutes, so the runs are listed again to see what is in use.
    entries(workspace.runs()).forEach(cleaner::addUses);
    Workflows.in(workspace).forEach(cleaner::addWorkflow);
    cleaner.addPreviews();
    cleaner.addConvertedSeeds();
    cleaner.addRuntimes();
    return new Survey(
        cleaner.found.stream().filter(each -> !each.paths().isEmpty()).toList(),
        List.copyOf(cleaner.unknown));
  }

  private void addLeftovers(Path folder) {
    if (hasOnlyCopies(folder) && isSettled(folder.resolve(Reuse.FOLDER))) {
      found.add(new Leftover(Leftover.Kind.UNFINISHED_FILES, nameOf(folder), List.of(folder)));
    }
    try {
      if (Runs.isRun(folder)) {
        Run run = Runs.open(host, folder);
        RunSnapshot snapshot = new RunSession(host, run, null).readRecords();
        found.addAll(
            snapshot.state().isOver() ? new RunLeftovers(run, snapshot).find() : List.of());
      }
    } catch (RunnerException _) {
      unknown.add(nameOf(folder));
    }
  }

  private void addUses(Path folder) {
    if (Reads.isRegularFile(folder) || hasOnlyCopies(folder)) {
      return;
    }
    try {
      ResolvedPlan plan = Plans.in(host, folder).plan();
      RunState state =
          Runs.isRun(folder)
              ? new RunSession(host, Runs.open(host, folder), null).readRecords().state()
              : RunState.FAILED;
      pythons.add(plan.client().runtime().pythonExecutable()); // A merge and `plumb rows` use it.
      isInUse |= !state.isOver();
      if (state != RunState.SUCCEEDED) {
        bundles.add(plan.runtimeBundle().sha256().hex());
      }
    } catch (RunnerException _) {
      unknown.add(nameOf(folder));
    }
  }

  /** A stage that has no run yet will need what its lock names. */
  private void addWorkflow(Path folder) {
    try {
      WorkflowSession session = new WorkflowSession(host, folder);
      if (session.reconciler().look().state() != RunState.SUCCEEDED) {
        for (Workflow.Step step : session.workflow().stages()) {
          Lock lock = RunnerException.valueOrThrow(Json.bind(Lock.SHAPE, step.lock()));
          bundles.add(lock.runtimeBundle().sha256().hex());
          pythons.add(lock.clientRuntime().pythonExecutable());
        }
      }
    } catch (RunnerException _) {
      // Without its runs it cannot go on. Submitting its run file again restores what is missing.
    }
  }

  /** A reusing run copies its files before it is created. */
  private static boolean hasOnlyCopies(Path folder) {
    return Folders.listIfAny(folder).equals(List.of(folder.resolve(Reuse.FOLDER)));
  }

  private void addPreviews() {
    List<KeptServers> live = KeptServers.in(workspace, host);
    for (KeptServers kept : live) {
      isInUse = true;
      bundles.add(kept.plan().runtimeBundle().sha256().hex());
      pythons.add(kept.plan().client().runtime().pythonExecutable());
    }
    for (PreviewFolder folder : PreviewFolder.in(workspace)) {
      // A preview that has not said that it ended may be about to submit its job.
      boolean hasEnded =
          folder.servers().filter(servers -> servers.state().isOver()).isPresent()
              || isSettled(folder.root());
      if (hasEnded && live.stream().noneMatch(kept -> kept.folder().equals(folder))) {
        found.add(
            new Leftover(Leftover.Kind.PREVIEW, nameOf(folder.root()), List.of(folder.root())));
      }
    }
  }

  /** A build's copies stay while it has a run or a preview that may still read them. */
  private void addConvertedSeeds() throws RunnerException {
    if (unknown.isEmpty()) {
      List<Path> unused =
          entries(workspace.convertedSeeds()).stream()
              .filter(folder -> !bundles.contains(nameOf(folder)))
              .toList();
      found.add(new Leftover(Leftover.Kind.CONVERTED_SEEDS, "runtime", unused));
    }
  }

  /** This build's own runtime and Python stay for the next run. */
  private void addRuntimes() throws RunnerException {
    if (!unknown.isEmpty()) {
      return;
    }
    ResultCache cache = new ResultCache(host);
    pythons.add(new AbsolutePath(OwnEnvironment.in(workspace, host, cache).python().toString()));
    List<Path> entries = entries(workspace.runtime());
    if (!bundles.containsAll(groups(entries, BUNDLE).keySet())) {
      bundles.add(Bundle.digest(host, cache).hex());
    }
    groups(entries, BUNDLE)
        .forEach((digest, paths) -> {
          if (!bundles.contains(digest)) {
            found.add(new Leftover(Leftover.Kind.RUNTIME, digest.substring(0, 12), paths));
          }
        });
    // The link sorts first, so an environment stops counting as complete before it loses a file.
    groups(entries, ENVIRONMENT)
        .forEach((name, paths) -> {
          boolean isBeingInstalled =
              !Reads.isSymbolicLink(paths.getFirst()) && !isSettled(paths.getFirst());
          if (!isBeingInstalled
              && pythons.stream()
                  .noneMatch(python -> python.isBelow(workspace.runtime().resolve(name)))) {
            found.add(new Leftover(Leftover.Kind.PYTHON, name, paths));
          }
        });
    found.add(
        new Leftover(
            Leftover.Kind.SERVER_CACHES,
            "runtime",
            isInUse ? List.of() : entries(workspace.serverCaches())));
    found.add(
        new Leftover(
            Leftover.Kind.UNFINISHED_FILES,
            "runtime",
            entries.stream()
                .filter(path -> UNFINISHED.matcher(nameOf(path)).matches() && isSettled(path))
                .toList()));
  }

  /** The entries whose names match, by the pattern's first group. */
  private static Map<String, List<Path>> groups(List<Path> entries, Pattern pattern) {
    Map<String, List<Path>> groups = new TreeMap<>();
    for (Path entry : entries) {
      Matcher name = pattern.matcher(nameOf(entry));
      if (name.matches()) {
        groups.computeIfAbsent(name.group(1), _ -> new ArrayList<>()).add(entry);
      }
    }
    return groups;
  }

  private static String nameOf(Path path) {
    return String.valueOf(path.getFileName());
  }

  /** A path whose time cannot be read may be in use. */
  private static boolean isSettled(Path path) {
    return Reads.modified(path).filter(Instant.now().minus(SETTLED)::isAfter).isPresent();
  }

  private static List<Path> entries(AbsolutePath folder) throws RunnerException {
    try {
      return Folders.list(Path.of(folder.text()));
    } catch (NoSuchFileException _) {
      return List.of();
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.UNREADABLE, Path.of(folder.text()), failure);
    }
  }
}
