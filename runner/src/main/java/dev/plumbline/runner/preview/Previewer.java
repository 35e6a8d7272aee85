package dev.plumbline.runner.preview;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.compiler.Compiled;
import dev.plumbline.compiler.Options;
import dev.plumbline.compiler.UnpinnedFiles;
import dev.plumbline.config.Keep;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.launch.BatchScripts;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.platform.Platform;
import dev.plumbline.preview.Forecast;
import dev.plumbline.preview.PreviewReply;
import dev.plumbline.preview.PreviewRequest;
import dev.plumbline.preview.PreviewServers;
import dev.plumbline.reconcile.ObservedJob;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.jobs.PreviewJob;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.reuse.UnpinnedTimes;
import dev.plumbline.runner.runs.KeptServers;
import dev.plumbline.runner.runs.PlanInputs;
import dev.plumbline.runner.runs.Schedulers;
import dev.plumbline.runner.runs.Supplies;
import dev.plumbline.runner.saved.RowChoice;
import dev.plumbline.runner.saved.SavedRows;
import dev.plumbline.runner.scheduler.SchedulerFactory;
import dev.plumbline.runner.store.PreviewFolder;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.saved.Segment;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.LeftOut;
import dev.plumbline.wire.Show;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Makes a plan's first records, on kept servers if there are any. It writes no run. */
public final class Previewer {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(40);

  private final Host host;
  private final Compiled compiled;
  private final ResolvedPlan plan;
  private final PlanInputs inputs;
  private final PlannedWork run;
  private final String name;
  private final Supplies supplies;
  private final UnpinnedTimes unpinned;

  /**
   * The rows of one preview, and what they say about the whole run.
   *
   * @param files the folder of the images that the rows name
   * @param keptUntil when the servers end, unless another preview comes first
   */
  public record Preview(
      Show.Rows rows,
      SavedRows.FilteredRows filtered,
      Keep keep,
      PreviewReply reply,
      Forecast forecast,
      Origin servers,
      Optional<Path> files,
      Optional<Timestamp> keptUntil) {
    /** False if every record has failed. */
    public boolean hasValues() {
      return !rows.rows().isEmpty() || !filtered.shown().rows().isEmpty();
    }
  }

  /** Where a preview's servers have come from. */
  public enum Origin {
    NOT_NEEDED,
    KEPT,
    STARTED,
    /** They were started in place of kept ones that no longer fit the plan. */
    REPLACED;

    public boolean isNew() {
      return this == STARTED || this == REPLACED;
    }
  }

  /** {@code compiled} is the plan of these files. */
  public Previewer(
      Compiled compiled,
      String name,
      RunFiles.Contents contents,
      Options options,
      Supplies supplies)
      throws RunnerException {
    this.host = supplies.host();
    this.compiled = compiled;
    this.plan = compiled.plan();
    this.name = name;
    this.supplies = supplies;
    if (plan.pins() == null) {
      throw RunnerException.of(
              Code.RUN_UNREADY, "the plan has no pins, so its inputs could change unnoticed")
          .help("run `plumb lock`, and preview again");
    }
    this.inputs = PlanInputs.of(plan, compiled.documents());
    this.run = PlannedWork.of(plan, inputs.builder());

    this.unpinned =
        UnpinnedTimes.of(
            host, UnpinnedFiles.of(contents.authored(), contents.lock(), options).paths(), plan);
  }

  /** Whether a job would have to wait in the queue, or load a model. */
  public boolean needsNewServers() {
    return !plan.deployments().isEmpty() && kept().isEmpty();
  }

  /** {@code keepSeconds} is null to go on keeping servers that are kept, and to keep no others. */
  public Preview preview(int records, @Nullable Long keepSeconds) throws RunnerException {
    supplies.requireSecrets(plan);
    supplies.provide(plan, inputs.builder(), /* hasRunBefore= */ false);
    PreviewRequest request =
        new PreviewRequest(
            records,
            plan.deployments().isEmpty() ? null : keepSeconds,
            (Node.Mapping) inputs.builder(),
            inputs.preparation(),
            compiled.addresses());
    try (Interrupt interrupt = new Interrupt()) {
      Optional<KeptServers> kept = kept();
      // Kept servers may end just as they are asked.
      Optional<Preview> quick =
          kept.isEmpty() ? Optional.empty() : ask(kept.get(), request, interrupt);
      return quick.isPresent() ? quick.get() : onNewServers(request, interrupt);
    }
  }

  private Optional<KeptServers> kept() {
    Sha256 key = PreviewServers.keyOf(plan, compiled.addresses());
    return KeptServers.in(plan.workspace(), host).stream()
        .filter(each ->
            each.servers().name().equals(name)
                && each.servers().key().equals(key)
                && !plan.deployments().isEmpty()
                && hasLatestFiles(each))
        .findFirst();
  }

  private boolean hasLatestFiles(KeptServers kept) {
    Instant start =
        Reads.modified(kept.folder().root().resolve(RunFolder.PLAN)).orElse(Instant.EPOCH);
    return unpinned.since(start, touch -> touch.isOfServer() && touch.isSurelyInput()).isEmpty();
  }

  private Optional<Preview> ask(KeptServers kept, PreviewRequest request, Interrupt interrupt)
      throws RunnerException {
    PreviewFolder.Request posted = kept.folder().post(plan, request);
    Optional<Preview> preview = Optional.empty();
    try {
      kept.releaseIfHeld();
      if (await(kept, posted, interrupt)) {
        preview = Optional.of(read(kept.folder(), posted, Origin.KEPT));
      }
      return preview;
    } finally {
      if (preview.flatMap(Preview::files).isEmpty()) {
        Folders.discard(posted.root());
      }
    }
  }

  private Preview onNewServers(PreviewRequest request, Interrupt interrupt) throws RunnerException {
    supplies.progress().accept("stopping the servers of earlier previews");
    List<KeptServers> replaced =
        KeptServers.stop(
            plan.workspace(),
            host,
            each -> each.servers().name().equals(name) && each.servers().keepSeconds() > 0);
    long keptBefore =
        plan.deployments().isEmpty() || replaced.isEmpty()
            ? 0
            : replaced.getLast().servers().keepSeconds();
    KeptServers.makeRoomFor(plan, host);
    PreviewFolder.in(plan.workspace()).stream()
        .filter(each ->
            each.servers()
                .filter(servers -> servers.name().equals(name) && servers.state().isOver())
                .isPresent())
        .forEach(each -> Folders.discard(each.root()));
    PreviewFolder folder = PreviewFolder.create(plan.workspace());
    PreviewServers servers =
        PreviewServers.queued(
            name,
            PreviewServers.keyOf(plan, compiled.addresses()),
            requireNonNullElse(request.keepSeconds(), keptBefore));
    SchedulerFactory scheduler = Schedulers.of(host, plan);
    folder.write(servers);
    PreviewFolder.Request posted = folder.post(plan, request);
    if (plan.deployments().isEmpty()) {
      // A few records without a server are no reason to wait in a queue.
      supplies.progress().accept("generating");
      JobLog.redirect(
          supplies.progress(),
          new PreviewJob(host, scheduler.allocation(), folder, plan, interrupt)::run);
    } else {
      folder.writeJob(
          plan, new BatchScripts(compiled.stored(), scheduler.cpus()).preview(folder.path()));
      runJob(new KeptServers(folder, servers, plan, host), posted, interrupt);
    }
    Preview preview =
        read(
            folder,
            posted,
            plan.deployments().isEmpty()
                ? Origin.NOT_NEEDED
                : replaced.isEmpty() ? Origin.STARTED : Origin.REPLACED);
    if (preview.files().isEmpty()) {
      Folders.discard(
          servers.keepSeconds() > 0
                  || folder.servers().filter(each -> !each.state().isOver()).isPresent()
              ? posted.root()
              : folder.root());
    }
    return preview;
  }

  /**
   * Without {@code --keep}, it also waits until the servers have stopped, or have been asked for
   * another preview.
   */
  private void runJob(KeptServers job, PreviewFolder.Request posted, Interrupt interrupt)
      throws RunnerException {
    try {
      Optional<String> refusal = job.jobs().startJob();
      if (refusal.isPresent()) {
        throw RunnerException.of(Code.PREVIEW_FAILED, "{}", refusal.get())
            .help("`plumb check` tests the run against the cluster's limits");
      }
      if (await(job, posted, interrupt) && job.servers().keepSeconds() == 0) {
        until(
            job,
            () ->
                job.folder().next().isPresent()
                    || job.folder().servers().filter(each -> each.keepSeconds() > 0).isPresent(),
            "stopping the servers",
            interrupt);
      }
    } catch (RunnerException exception) {
      if (job.folder()
          .servers()
          .filter(each -> each.keepSeconds() > 0 && each.state() != PreviewServers.State.QUEUED)
          .isPresent()) {
        Folders.discard(posted.root());
      } else {
        job.stop();
      }
      throw exception;
    }
  }

  /** False if the job has ended without a reply. */
  private boolean await(KeptServers job, PreviewFolder.Request posted, Interrupt interrupt)
      throws RunnerException {
    until(job, () -> !posted.isOpen(), "generating", interrupt);
    return posted.reply().isPresent();
  }

  /** Also returns when the job has ended. {@code activity} is shown once its servers are ready. */
  private void until(KeptServers job, BooleanSupplier isDone, String activity, Interrupt interrupt)
      throws RunnerException {
    Instant start = Instant.now();
    Instant nextQuestion = start.plusSeconds(2);
    String reason = "";
    while (!isDone.getAsBoolean()) {
      PreviewServers servers =
          job.folder().servers().filter(each -> !each.state().isOver()).orElse(null);
      if (servers == null) {
        return;
      }
      long waited = Duration.between(start, Instant.now()).toMillis();
      if (Instant.now().isAfter(nextQuestion)) {
        nextQuestion =
            Instant.now().plusMillis(Math.max(1000, Platform.of(plan).queueMillis(waited)));
        Optional<List<ObservedJob>> live =
            RunnerException.catching("", () -> job.jobs().live()).value();
        if (live.filter(List::isEmpty).isPresent()) {
          return;
        }
        reason = waitingReason(live.orElse(List.of()));
      }
      supplies
          .progress()
          .accept(
              switch (servers.state()) {
                case QUEUED ->
                    "waiting for the job to start" + (reason.isEmpty() ? "" : " (" + reason + ")");
                case LOADING ->
                    "starting the servers"
                        + (servers.detail().isEmpty() ? "" : ": " + servers.detail());
                case READY, ENDED, FAILED -> activity;
              });
      if (interrupt.arrivesWithin(
          servers.state() == PreviewServers.State.READY
              ? POLL_INTERVAL
              : POLL_INTERVAL.multipliedBy(5))) {
        throw interrupted();
      }
    }
  }

  private static String waitingReason(List<ObservedJob> jobs) throws RunnerException {
    String reason = jobs.stream().map(ObservedJob::reason).findFirst().orElse("");
    if (jobs.stream().anyMatch(ObservedJob::isBlocked)) {
      throw RunnerException.of(Code.PREVIEW_FAILED, "Slurm will never start the job: {}", reason)
          .help("`plumb check` tests the run against the cluster's limits");
    }
    return reason;
  }

  private static RunnerException interrupted() {
    return RunnerException.of(Code.PREVIEW_FAILED, "the preview was interrupted")
        .help("repeat the command; `plumb runs` lists any servers that are still kept");
  }

  private Preview read(PreviewFolder folder, PreviewFolder.Request posted, Origin origin)
      throws RunnerException {
    Optional<PreviewServers> servers = folder.servers();
    PreviewReply reply =
        posted
            .reply()
            .orElseGet(() ->
                PreviewReply.failed(
                    servers
                        .map(PreviewServers::detail)
                        .filter(detail -> !detail.isEmpty())
                        .orElse("the job was ended before it had made the rows")));
    Optional<Timestamp> keptUntil =
        servers
            .filter(each -> each.keepSeconds() > 0 && !each.state().isOver())
            .map(PreviewServers::endsAt);
    if (reply.failure() != null) {
      Folders.discard(posted.root());
      throw RunnerException.of(Code.PREVIEW_FAILED, "{}", reply.failure())
          .help(
              "correct that, and preview again{}; the logs are in `{}`",
              keptUntil.isPresent() ? " on the servers, which are still kept" : "",
              folder.logs());
    }
    int records = posted.read().records();
    Path attachments = posted.root().resolve("rows").resolve(AttachmentList.FOLDER);
    List<Segment> segments = new ArrayList<>();
    for (LeftOut.Group group : reply.filtered()) {
      Sha256 digest = ResultCache.hash(attachments.resolve(group.file().text()), Code.ROWS_ABSENT);
      segments.add(Segment.of(group, new AbsolutePath(attachments.toString()), digest));
    }
    AbsolutePath file = reply.file();
    if (file != null) {
      segments.add(
          Segment.ofOutput(
              List.of(
                  new ArtifactReference(
                      file, ResultCache.hash(Path.of(file.text()), Code.ROWS_ABSENT))),
              Ranges.minus(
                  Ranges.without(new RecordRange(0, records), reply.rejects()),
                  Segment.filtered(segments).records())));
    }
    SavedRows.Contents saved =
        new SavedRows.Contents(
            PythonWorker.of(host, plan), segments, reply.duplicates(), List.of());
    return new Preview(
        saved.rows(new RowChoice.First(records), null),
        saved.filtered(new RowChoice.First(records), null),
        plan.keep(),
        reply,
        Forecast.of(run, records, reply),
        origin,
        Optional.of(attachments).filter(each -> Reads.isDirectory(each.resolve("images"))),
        keptUntil);
  }
}
