package dev.plumbline.runner.doctor;

import dev.plumbline.compiler.Options;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Limits;
import dev.plumbline.launch.BatchScripts;
import dev.plumbline.launch.Shell;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.platform.Platform;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.runner.doctor.SiteCheck.Subject;
import dev.plumbline.runner.locking.hub.Hub;
import dev.plumbline.runner.project.ProfileFile;
import dev.plumbline.runner.runs.LooseJobs;
import dev.plumbline.runner.runs.RunLogs;
import dev.plumbline.runner.runs.Schedulers;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Tries a site with one short job and one watcher, before a real run depends on it. */
public final class Doctor {

  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(15);
  private static final String WATCHER_HELP =
      "set the profile's `watcher` to a `partition`, `qos` and `time_limit` that take a small job, with `gpus: 1` if every job must have one";

  private final Host host;
  private final ResolvedPlan plan;
  private final Path folder;
  private final LooseJobs jobs;
  private final Map<Subject, SiteCheck> results = new EnumMap<>(Subject.class);

  /** One result for each subject. {@code logs} is kept only if a check has failed. */
  public record Report(List<SiteCheck> checks, Optional<Path> logs) {}

  private Doctor(Host host, ResolvedPlan plan) throws RunnerException {
    this.host = host;
    this.plan = plan;
    this.folder = Path.of(plan.folder().root().text());
    this.jobs = LooseJobs.of(host, plan);
  }

  /** Waits for both jobs, however long they are queued. Ctrl-C cancels them. */
  public static Result<Report> examine(
      ProfileFile profile,
      Options options,
      Optional<String> image,
      int nodes,
      Consumer<String> progress) {
    return new TrialPlan(profile, options, image, progress)
        .compile(nodes)
        .then(stored ->
            RunnerException.catching(
                "", () -> new Doctor(profile.host(), stored.plan()).examine(stored, progress)));
  }

  private Report examine(StoredPlan stored, Consumer<String> progress) throws RunnerException {
    prepare(stored);
    try (Interrupt interrupt = new Interrupt()) {
      try {
        submit();
        await(interrupt, progress);
      } finally {
        jobs.cancel();
      }
    }
    collect();
    List<SiteCheck> checks =
        Stream.of(Subject.values())
            .map(subject ->
                results.getOrDefault(subject, SiteCheck.skipped(subject, whyNotChecked(subject))))
            .toList();
    boolean hasFailed =
        checks.stream().anyMatch(check -> check.verdict() == SiteCheck.Verdict.FAILED);
    if (!hasFailed) {
      Folders.discard(folder);
    }
    return new Report(checks, Optional.of(folder.resolve(RunFolder.LOGS)).filter(_ -> hasFailed));
  }

  private void prepare(StoredPlan stored) throws RunnerException {
    BatchScripts scripts = new BatchScripts(stored, Schedulers.of(host, plan).cpus());
    try {
      Folders.make(Hub.cache(host));
      Folders.makePrivate(folder.resolve(RunFolder.LOGS));
      Files.write(
          folder.resolve(RunFolder.PLAN), Canonical.PRETTY.bytes(ResolvedPlan.SHAPE.write(plan)));
      Files.writeString(
          folder.resolve(RunFolder.JOB_SCRIPT),
          scripts.jobTrial(": >" + Shell.word(started(Subject.JOB)) + "\n"));
      Files.writeString(
          folder.resolve(RunFolder.WATCHER_SCRIPT),
          scripts.watcherTrial(": >" + Shell.word(started(Subject.WATCHER)) + "\n"));
    } catch (IOException failure) {
      throw RunnerException.unwritable(folder, failure);
    }
  }

  private void submit() throws RunnerException {
    Optional<String> refusal = jobs.startJob();
    refusal.ifPresent(reason ->
        fail(
            Subject.JOB,
            reason,
            "correct `scheduler` in the profile; options that the site requires go in `scheduler.sbatch_options`"));
    if (refusal.isEmpty() && Platform.of(plan).hasQueue()) {
      jobs.startWatcher().ifPresent(reason -> fail(Subject.WATCHER, reason, WATCHER_HELP));
    }
  }

  private void await(Interrupt interrupt, Consumer<String> progress) throws RunnerException {
    for (Duration pause = Duration.ofSeconds(1);
        !interrupt.arrivesWithin(pause);
        pause = Collections.min(List.of(pause.plusSeconds(1), LONGEST_PAUSE))) {
      Result<List<ObservedJob>> answer = RunnerException.catching("", jobs::live);
      if (answer.value().isEmpty()) {
        progress.accept("waiting, since " + answer.diagnostics().getFirst().message());
        continue;
      }
      List<ObservedJob> live = answer.orElseThrow();
      for (ObservedJob job : live.stream().filter(ObservedJob::isBlocked).toList()) {
        boolean isWatcher = job.name().equals(jobs.names().watcher());
        fail(
            isWatcher ? Subject.WATCHER : Subject.JOB,
            "Slurm will never start it: " + job.reason(),
            isWatcher
                ? WATCHER_HELP
                : "set `scheduler.partition` and `scheduler.qos` to ones that allow this job");
      }
      List<String> awaited =
          live.stream()
              .filter(job -> !job.isBlocked())
              .map(job ->
                  "job "
                      + job.id()
                      + " is "
                      + Words.of(job.state())
                      + (job.reason().isEmpty() ? "" : " (" + job.reason() + ")"))
              .toList();
      if (awaited.isEmpty()) {
        return;
      }
      progress.accept(String.join(", ", awaited));
    }
    throw RunnerException.of(
            Code.UNAVAILABLE, "the trial was interrupted, and its jobs are cancelled")
        .help(
            plan.nodeCount() > 1
                ? "repeat the command; with `--nodes 1`, its job may start sooner"
                : "repeat the command");
  }

  /** The files are first looked up now, so that NFS has not cached their absence. */
  private void collect() {
    for (Subject subject : Subject.values()) {
      Sources.readRegular(host, SiteCheck.file(plan, subject), Limits.FILE)
          .value()
          .flatMap(source -> Json.bind(SiteCheck.SHAPE, source.bytes()))
          .ifPresent(check -> results.put(subject, check));
    }
    if (!results.containsKey(Subject.JOB)) {
      results.put(
          Subject.JOB,
          SiteCheck.passed(
              Subject.JOB,
              "it gets {} and {}",
              Words.count(plan.nodeCount(), "node"),
              Words.count((long) plan.nodeCount() * plan.resolvedGpusPerNode(), "GPU")));
      explainMissingResult();
    }
    if (Platform.of(plan).hasQueue()
        && !results.containsKey(Subject.WATCHER)
        && results.containsKey(Subject.PYTHON)) {
      boolean hasStarted = Reads.exists(started(Subject.WATCHER));
      fail(
          Subject.WATCHER,
          hasStarted ? "it fails: " + lastLine("watcher-") : "its node does not see the workspace",
          "set `watcher.partition` to nodes that are like the run's");
    }
  }

  private void explainMissingResult() {
    if (!Reads.exists(started(Subject.JOB))) {
      fail(
          Subject.WORKSPACE,
          Words.fill(
              "the job has left no trace in `{}`, so its node cannot write there",
              plan.workspace().root()),
          SiteTrial.SHARED_DISK);
    } else if (!results.containsKey(Subject.RUNTIME)) {
      fail(
          Subject.RUNTIME,
          "Plumbline's runtime does not start on the node: " + lastLine("slurm-", "local-"),
          "set `workspace_root` to a file system that is not mounted `noexec`, and use a Plumbline that is built for the nodes' CPU");
    } else {
      Stream.of(Subject.WORKSPACE, Subject.PYTHON, Subject.CONTAINER, Subject.NETWORK)
          .limit(plan.nodeCount() > 1 ? 4 : 3)
          .filter(subject -> !results.containsKey(subject))
          .findFirst()
          .ifPresent(subject ->
              fail(
                  subject,
                  "the job ended during this check: " + lastLine("slurm-", "local-"),
                  "read the job's log; if memory ran out, set `scheduler.memory`"));
    }
  }

  private String whyNotChecked(Subject subject) {
    if (subject == Subject.NETWORK && plan.nodeCount() == 1) {
      return "the job has one node";
    }
    return subject == Subject.WATCHER && !Platform.of(plan).hasQueue()
        ? "on this machine, it is an ordinary process"
        : "another check has failed";
  }

  private String lastLine(String... prefixes) {
    return Folders.listIfAny(folder.resolve(RunFolder.LOGS)).stream()
        .filter(log -> Stream.of(prefixes).anyMatch(String.valueOf(log.getFileName())::startsWith))
        .flatMap(log -> RunLogs.tail(log, 1).stream())
        .findFirst()
        .orElse("its log is empty");
  }

  private Path started(Subject job) {
    return folder.resolve(Words.of(job) + ".started");
  }

  private void fail(Subject subject, String message, String help) {
    results.put(subject, SiteCheck.failed(subject, message, help));
  }
}
