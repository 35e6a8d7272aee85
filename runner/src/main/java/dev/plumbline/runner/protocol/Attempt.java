package dev.plumbline.runner.protocol;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.Reject;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.ResumeMode;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.ShardId;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.dispatch.Order;
import dev.plumbline.joins.AttemptJoin;
import dev.plumbline.joins.VerifiedWinner;
import dev.plumbline.journal.Account;
import dev.plumbline.journal.Claim;
import dev.plumbline.journal.Decision;
import dev.plumbline.journal.Exhausted;
import dev.plumbline.journal.Failure;
import dev.plumbline.journal.ProcessId;
import dev.plumbline.journal.Progress;
import dev.plumbline.plan.PlannedShard;
import dev.plumbline.reconcile.JournalSummary;
import dev.plumbline.reconcile.RetryPolicy;
import dev.plumbline.reconcile.ShardFacts;
import dev.plumbline.runner.store.Journal;
import dev.plumbline.runner.store.Records;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.AttachmentList;
import dev.plumbline.state.AttemptKey;
import dev.plumbline.state.AttemptManifest;
import dev.plumbline.state.CandidateOutputManifest;
import dev.plumbline.state.ClientResult;
import dev.plumbline.state.DataFile;
import dev.plumbline.state.Job;
import dev.plumbline.state.LeftOut;
import dev.plumbline.state.RecordFormat;
import dev.plumbline.state.Recorded;
import dev.plumbline.state.RejectManifest;
import dev.plumbline.state.Transitions;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One attempt, as its own job sees it. */
public final class Attempt implements ProgressLog {
  static final String CLAIM = "claim.json";
  static final String PROGRESS = "progress.json";

  private final Run run;
  private final Decision.AttemptRef id;
  private final Recorded<AttemptManifest> submitted;
  private final String node;
  private final InstantSource clock;
  private Timestamp latest;
  private @Nullable Progress progress;

  /**
   * The files that a worker has written, and the records that were permanently rejected.
   *
   * @param filtered where the values of the filtered records are
   */
  public record Product(
      List<DataFile> files,
      Sha256 schema,
      List<Reject> rejects,
      AttachmentList attachments,
      List<LeftOut.Group> filtered,
      Order.Outcome outcome) {
    /** For a plan without {@code keep}. */
    public Product(
        List<DataFile> files, Sha256 schema, List<Reject> rejects, AttachmentList attachments) {
      this(files, schema, rejects, attachments, List.of(), Order.Outcome.NONE);
    }

    public Product leavingOut(List<LeftOut.Group> groups, Order.Outcome ofKeep) {
      return new Product(files, schema, rejects, attachments, groups, ofKeep);
    }

    long rows() {
      return files.stream().mapToLong(DataFile::recordCount).sum();
    }
  }

  private Attempt(
      Run run,
      Decision.AttemptRef id,
      Recorded<AttemptManifest> submitted,
      String node,
      InstantSource clock) {
    this.run = run;
    this.id = id;
    this.submitted = submitted;
    this.node = node;
    this.clock = clock;
    this.latest = submitted.value().updatedAt();
  }

  /**
   * Empty unless this job is the one recorded for the attempt, and this process is the first to
   * claim it.
   */
  public static Optional<Attempt> begin(
      Run run, int submission, Job.ArrayTask job, ProcessId self, InstantSource clock)
      throws RunnerException {
    Records records = run.records();
    Decision.AttemptRef id =
        new Journal(records)
            .entry(submission).stream()
                .flatMap(entry ->
                    entry.decision() instanceof Decision.Submit submit
                        ? submit.attempts().stream()
                        : Stream.empty())
                .filter(each -> run.plan().arrayTaskOf(each.shard()) == job.arrayTaskId())
                .findFirst()
                .orElse(null);
    Recorded<AttemptManifest> recorded =
        id == null
            ? null
            : records
                .find(AttemptManifest.FORMAT, id.folder().resolve(RunFolder.ATTEMPT))
                .orElse(null);
    if (id == null || recorded == null || !job.equals(recorded.value().scheduler())) {
      return Optional.empty();
    }
    RunnerException.valueOrThrow(AttemptJoin.join(run.stored(), recorded));
    Attempt attempt = new Attempt(run, id, recorded, self.host(), clock);
    if (attempt.isOver()) {
      return Optional.empty();
    }
    if (!records.create(Claim.FORMAT, id.folder().resolve(CLAIM), new Claim(self, attempt.now()))) {
      // The first process may still be writing, so neither process may win.
      attempt.fail(Failure.of(Failure.Cause.REQUEUED, "Slurm started the job a second time"));
      return Optional.empty();
    }
    records.advance(
        AttemptManifest.FORMAT,
        id.folder().resolve(RunFolder.ATTEMPT),
        recorded.value().running(attempt.now()),
        next -> Transitions.ofAttempt(recorded.value(), next));
    return Optional.of(attempt);
  }

  public Run run() {
    return run;
  }

  public Recorded<AttemptManifest> manifest() {
    return submitted;
  }

  public PlannedShard shard() {
    return run.plan().shards().get(id.shard());
  }

  public RelativePath folder() {
    return id.folder();
  }

  /** Whether the attempt has a verdict, for example because it was declared dead. */
  public boolean isOver() {
    return run.store().exists(folder().resolve(RunFolder.VERDICT));
  }

  /**
   * The earlier attempts whose finished batches this attempt reuses, newest first. A top-up is no
   * retry, so it continues an attempt that has succeeded even with {@code resume: never}.
   */
  public List<RelativePath> predecessors() {
    return IntStream.range(1, id.ordinal())
        .mapToObj(ordinal -> RunFolder.of(shard().shardId(), ordinal))
        .filter(earlier ->
            resumes()
                || (run.plan().hasTarget()
                    && run.store().exists(earlier.resolve(RunFolder.CANDIDATE))
                    && !run.store().exists(earlier.resolve(Verdicts.FAILURE))))
        .toList()
        .reversed();
  }

  /** The rows that the shard must make, if the run has a target. */
  public OptionalLong target() throws RunnerException {
    OptionalLong planned = run.plan().targetOf(shard());
    OptionalLong raised =
        planned.isPresent() && id.ordinal() > 1
            ? journalSummary().raisedTarget(id.shard())
            : OptionalLong.empty();
    return raised.isPresent() ? raised : planned;
  }

  private JournalSummary journalSummary() throws RunnerException {
    return new JournalSummary(run.plan().shards().size(), new Journal(run.records()).read());
  }

  /** The folder that the candidate's file paths are relative to. */
  public AbsolutePath dataset() {
    return run.stored().folder().dataset(shard().shardId(), key().attemptId(), resumes());
  }

  /** The name under which a candidate lists a file below {@link #output}. */
  public RelativePath inDataset(AbsolutePath file) {
    return new RelativePath(file.text().substring(dataset().text().length() + 1));
  }

  /**
   * The folder that this attempt writes to. Attempts that resume share {@link #dataset}, so each
   * gets its own subfolder.
   */
  public AbsolutePath output() {
    return resumes() ? dataset().resolve(key().attemptId().text()) : dataset();
  }

  /**
   * The failure that this attempt is certain to have, based on how the first shards have failed
   * since the run was last continued.
   */
  public Optional<Failure> expectedFailure() throws RunnerException {
    if (id.shard() < RetryPolicy.FIRST_SHARDS
        || !run.store().exists(RunFolder.of(ShardId.of(0), 1).resolve(Verdicts.FAILURE))) {
      return Optional.empty();
    }
    JournalSummary summary = journalSummary();
    List<Failure> failures = new ArrayList<>();
    for (int shard = 0; shard < RetryPolicy.FIRST_SHARDS; shard++) {
      ShardFacts facts = new ShardReader(run, summary).read(shard);
      if (facts.stage() == ShardFacts.Stage.FAILED
          && summary.submission(shard).orElseThrow().number() > summary.lastContinue()) {
        failures.add(facts.failures().getLast());
      }
    }
    return RetryPolicy.expectedFailure(failures);
  }

  @Override
  public void report(
      long kept,
      long rows,
      Map<String, Long> filtered,
      long tokens,
      boolean isStalled,
      boolean hasNewColumns)
      throws RunnerException {
    progress =
        new Progress(
            progress == null ? now() : progress.startedAt(),
            now(),
            kept,
            rows,
            tokens,
            isStalled,
            hasNewColumns,
            filtered);
    run.records().replace(Progress.FORMAT, folder().resolve(PROGRESS), progress);
  }

  @Override
  public void exhausted(List<Reject> records) throws RunnerException {
    run.records()
        .replace(Exhausted.FORMAT, folder().resolve(Exhausted.FILE), new Exhausted(records));
  }

  @Override
  public void account(Account account) throws RunnerException {
    run.records().replace(Account.FORMAT, folder().resolve(Account.FILE), account);
  }

  public void fail(Failure failure) throws RunnerException {
    new Verdicts(run)
        .fail(id, failure.on(node, progress != null && progress.counts(failure.cause())), now());
  }

  /** Records the output as a candidate, whether it is complete or partial. */
  public ArtifactReference offer(Product product) throws RunnerException {
    long requested = shard().recordRange().length();
    CandidateOutputManifest.Rejects rejects =
        product.rejects.isEmpty()
            ? null
            : new CandidateOutputManifest.Rejects(
                product.rejects.size(),
                record(
                    RejectManifest.FORMAT,
                    RejectManifest.FILE,
                    new RejectManifest(key(), product.rejects)));
    LeftOut list =
        new LeftOut(
            key(), product.filtered, product.outcome.notNeeded(), product.outcome.duplicates());
    long leftOut = list.filteredRecords() + Ranges.count(list.notNeeded());
    boolean isComplete = product.rows() + product.rejects.size() + leftOut == requested;
    RelativePath file = folder().resolve(RunFolder.CANDIDATE);
    Recorded<CandidateOutputManifest> candidate =
        RunnerException.valueOrThrow(
            CandidateOutputManifest.FORMAT.record(
                run.store().view().name(file),
                new CandidateOutputManifest(
                    key(),
                    id.ordinal(),
                    now(),
                    isComplete
                        ? CandidateOutputManifest.Outcome.COMPLETE
                        : CandidateOutputManifest.Outcome.PARTIAL,
                    dataset(),
                    requested,
                    product.rows(),
                    product.schema,
                    run.stored().digest(),
                    product.files,
                    rejects,
                    product.attachments.isEmpty()
                        ? null
                        : record(AttachmentList.FORMAT, AttachmentList.FILE, product.attachments),
                    run.plan().keep().keepsAll()
                        ? null
                        : new LeftOut.Summary(
                            list.filteredRecords(),
                            Ranges.count(list.notNeeded()),
                            record(LeftOut.FORMAT, LeftOut.FILE, list)))));
    ArtifactReference reference =
        new ArtifactReference(run.stored().folder().resolve(file), candidate.digest());
    run.store().create(file, candidate.source().bytes());
    run.records()
        .create(
            ClientResult.FORMAT,
            folder().resolve(RunFolder.CLIENT_RESULT),
            new ClientResult(
                key(),
                now(),
                isComplete ? ClientResult.Outcome.COMPLETE : ClientResult.Outcome.PARTIAL,
                requested,
                product.rows(),
                dataset(),
                reference,
                false,
                run.plan().invocation().authored().resume(),
                resumes() ? ResumeMode.ALWAYS : ResumeMode.NEVER,
                null,
                null,
                rejects == null ? null : rejects.count(),
                leftOut));
    return reference;
  }

  private <T> Sha256 record(RecordFormat<T> format, String name, T value) throws RunnerException {
    Recorded<T> list = run.records().draft(format, folder().resolve(name), value);
    run.store().create(folder().resolve(name), list.source().bytes());
    return list.digest();
  }

  /**
   * Whether the candidate has become the shard's winner, or with a target may become it in the
   * merge. If the joins refuse it, the attempt fails.
   */
  public boolean win(ArtifactReference candidate) throws RunnerException {
    Recorded<AttemptManifest> success =
        run.records()
            .draft(
                AttemptManifest.FORMAT,
                folder().resolve(RunFolder.VERDICT),
                submitted.value().succeeded(now(), candidate));
    Result<VerifiedWinner> proof = run.winner(shard().shardId(), success);
    if (proof.value().isEmpty()) {
      fail(
          Failure.of(
              Failure.Cause.WORKER,
              "its result cannot win: " + proof.diagnostics().getFirst().message()));
      return false;
    }
    Verdicts verdicts = new Verdicts(run);
    return (run.plan().hasTarget()
            ? verdicts.succeed(proof.orElseThrow())
            : verdicts.publish(proof.orElseThrow()))
        && proof.orElseThrow().candidate().key().equals(key());
  }

  /**
   * The current time, but never earlier than the last value returned, even if this node's clock
   * goes back.
   */
  @Override
  public Timestamp now() {
    latest = new Timestamp(clock.instant()).notBefore(latest);
    return latest;
  }

  private boolean resumes() {
    ResumeMode mode = run.plan().invocation().authored().resume();
    return mode == ResumeMode.ALWAYS || (mode == ResumeMode.IF_POSSIBLE && id.ordinal() > 1);
  }

  private AttemptKey key() {
    return submitted.value().key();
  }
}
