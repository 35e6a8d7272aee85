package dev.plumbline.cli.render;

import static java.util.Objects.requireNonNull;

import dev.plumbline.compiler.Stage;
import dev.plumbline.contracts.RunId;
import dev.plumbline.document.Node;
import dev.plumbline.journal.Usage;
import dev.plumbline.reconcile.RunState;
import dev.plumbline.reconcile.Status;
import dev.plumbline.runner.runs.Runs;
import dev.plumbline.runner.stages.StageFacts;
import dev.plumbline.runner.stages.WorkflowSession;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.stages.StageProgress;
import dev.plumbline.stages.Workflow;
import dev.plumbline.text.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** A workflow's status: a line for each stage, and then the summary of the current stage's run. */
public record StagesSummary(
    Path folder,
    Workflow workflow,
    StageProgress progress,
    List<StageFacts> stages,
    RunSummary current) {
  public static StagesSummary of(WorkflowSession session, RunSummary current)
      throws RunnerException {
    StageProgress recorded = session.reconciler().look();
    List<RunId> runs = recorded.runs();
    // Only the current summary has asked the scheduler.
    StageProgress progress =
        runs.getLast().equals(current.snapshot().plan().runId())
            ? new StageProgress(
                recorded.stages(),
                recorded.journal(),
                new StageProgress.Latest(
                    current.snapshot().state(), requireNonNull(recorded.latest()).isEmpty()))
            : recorded;
    return new StagesSummary(
        session.folder(), session.workflow(), progress, StageFacts.of(session, runs), current);
  }

  public String text() {
    List<List<String>> table = new ArrayList<>();
    for (int i = 0; i < workflow.stages().size(); i++) {
      table.add(
          List.of(
              "  " + workflow.names().get(i),
              stateOf(i),
              i < stages.size() ? rowsOf(stages.get(i)) : ""));
    }
    List<List<String>> ending = new ArrayList<>();
    progress
        .refusal()
        .ifPresent(reason ->
            ending.add(
                List.of(
                    "Stopped", Words.fill("the stage `{}` cannot start: ", nextStage()) + reason)));
    next().ifPresent(advice -> ending.add(List.of("Next", advice)));
    return Words.fill("Stages of {}: {}\n", Runs.id(folder), Words.of(progress.state()))
        + Columns.table(table)
        + "\n"
        + current.text()
        + (ending.isEmpty() ? "" : "\n" + Columns.table(ending));
  }

  /** The fields of the current stage's run, but with the whole's id, state, dataset and cost. */
  public Node json() {
    Node.Mapping run = (Node.Mapping) current.json();
    Node.Mapping totals =
        ((Node.Mapping) requireNonNull(run.get("totals")))
            .with("requests", sum(Usage::requests))
            .with("prompt_tokens", sum(Usage::promptTokens))
            .with("output_tokens", sum(Usage::outputTokens))
            .with(
                "gpu_hours",
                Node.of(stages.stream().mapToDouble(each -> each.totals().gpuHours()).sum()));
    Node.Mapping whole =
        run.with("run_id", Runs.id(folder))
            .with("run_dir", folder.toString())
            .with("state", Words.of(progress.state()))
            .with("totals", totals)
            .with("stage", workflow.names().get(stages.size() - 1))
            .with(
                "stages",
                Node.of(IntStream.range(0, workflow.stages().size()).boxed().toList(), this::json));
    whole = progress.state() == RunState.SUCCEEDED ? whole : whole.with("dataset", Node.Null.VALUE);
    return progress.refusal().isPresent() ? whole.with("refusal", progress.refusal().get()) : whole;
  }

  private Node json(int index) {
    Optional<StageFacts> begun =
        index < stages.size() ? Optional.of(stages.get(index)) : Optional.empty();
    Function<Function<StageFacts, Node>, Node> orNull =
        field -> begun.map(field).orElse(Node.Null.VALUE);
    return Node.Mapping.EMPTY
        .with("name", workflow.names().get(index))
        .with("state", stateOf(index))
        .with("run_id", orNull.apply(each -> Node.of(each.snapshot().plan().runId().text())))
        .with(
            "run_dir", orNull.apply(each -> Node.of(each.snapshot().plan().folder().root().text())))
        .with("rows", orNull.apply(each -> Node.of(each.rows())))
        .with("records", orNull.apply(each -> Node.of(each.snapshot().plan().records().length())))
        .with(
            "dataset",
            orNull.apply(each ->
                each.result().isPresent()
                    ? Node.of(each.snapshot().plan().destination().root().text())
                    : Node.Null.VALUE))
        .with(
            "totals",
            orNull.apply(each ->
                TotalsSummary.json(
                    each.totals(),
                    each.snapshot().plan().keep(),
                    Status.of(each.snapshot()).tally())));
  }

  private Node sum(ToLongFunction<Usage> count) {
    return Node.of(stages.stream().map(each -> each.totals().usage()).mapToLong(count).sum());
  }

  private String stateOf(int index) {
    if (index >= stages.size()) {
      return progress.state().isOver() ? "skipped" : "waiting";
    }
    return Words.of(
        index == stages.size() - 1
            ? requireNonNull(progress.latest()).state()
            : stages.get(index).snapshot().state());
  }

  private String rowsOf(StageFacts stage) {
    Stage.Seed reviewed = stage.step().reviewed();
    return RunSummary.rowsOf(Status.of(stage.snapshot()), stage.rows())
        + (reviewed == null
            ? ""
            : Words.fill(
                ", reviewed as the {} of {}",
                Columns.count(reviewed.rows(), "row"),
                reviewed.path().lastPart()));
  }

  private String nextStage() {
    return workflow.names().get(stages.size() - (progress.isBetweenStages() ? 0 : 1));
  }

  /** The current run's summary has the advice while that is unfinished. */
  private Optional<String> next() {
    String retry = "plumb retry " + current.handle();
    return !progress.isBetweenStages()
        ? Optional.empty()
        : switch (progress.state()) {
          case SUCCEEDED ->
              Optional.of(
                      Words.fill(
                          "review these rows, and run again without `--until`. To go on from an edited copy, give the stage `{}` the key `reviewed: FILE`",
                          workflow.names().getLast()))
                  .filter(_ ->
                      workflow.request().isPartial() && stages.size() == workflow.stages().size());
          case FAILED ->
              Optional.of(
                  "edit the run file and submit it again, or mend the cause and run `"
                      + retry
                      + "`; the finished stages are kept");
          case CANCELLED -> Optional.of(retry);
          case QUEUED, RUNNING, MERGING ->
              Optional.of(
                  Words.fill(
                      "the stage `{}` is about to start; if it does not, `{}` starts it",
                      nextStage(),
                      retry));
        };
  }
}
