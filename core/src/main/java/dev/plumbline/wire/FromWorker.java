package dev.plumbline.wire;

import dev.plumbline.dispatch.Event;
import dev.plumbline.dispatch.RecordFailure;
import dev.plumbline.dispatch.RuleNeeds;
import dev.plumbline.dispatch.Verdict;
import dev.plumbline.journal.Usage;
import dev.plumbline.pace.Governor;
import dev.plumbline.saved.Segment;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import dev.plumbline.state.LeftOut;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a worker reports, other than the reply to a {@link WorkerCommand}. */
public sealed interface FromWorker
    permits Fault,
        FromWorker.Progress,
        FromWorker.Texts,
        FromWorker.Variables,
        FromWorker.Surveyed,
        FromWorker.Ruled,
        FromWorker.Ready,
        FromWorker.Made,
        FromWorker.Saved,
        FromWorker.Failed,
        FromWorker.Counted,
        FromWorker.Finished {
  /** The key that each of these has, and that no reply has. */
  String KEY = "event";

  /** The bytes of a download. */
  record Progress(long done, long total) implements FromWorker {}

  /** The user's code has read or set these. The worker waits for {@link ToWorker.Secrets}. */
  record Variables(Map<String, String> values) implements FromWorker {}

  /** See {@link Event.Surveyed}. */
  record Surveyed(boolean takesBatches, boolean isDivisible, List<RuleNeeds> rules)
      implements FromWorker {}

  /** See {@link Event.Judged}. */
  record Ruled(Verdict verdict) implements FromWorker {}

  /** A part of the answer to {@link ReadTexts}, with a text for each record and column. */
  record Texts(List<Long> records, List<List<String>> texts) implements FromWorker {}

  /** See {@link Event.Ready}. */
  record Ready() implements FromWorker {}

  /** See {@link Event.Made}. */
  record Made(List<Long> records) implements FromWorker {}

  /** The segment is on the disk, and in the worker's list. */
  record Saved(Segment segment) implements FromWorker {}

  /** See {@link Event.Failed}. */
  record Failed(RecordFailure failure) implements FromWorker {}

  /**
   * What has happened since the last count. A worker sends several a second.
   *
   * @param hasPassedTest whether a silent model has answered a small request
   */
  record Counted(Governor.Report pace, Usage usage, List<Judged> replicas, boolean hasPassedTest)
      implements FromWorker {}

  /**
   * The answer to {@link ToWorker.Finish}.
   *
   * @param rows null if no record is a row or filtered
   * @param filtered where the values of the filtered records are
   * @param pendingProcessors those that need the whole dataset
   * @param answers empty unless the {@link ShardOrder} asks for them
   */
  record Finished(
      @Nullable WrittenRows rows,
      List<LeftOut.Group> filtered,
      List<String> pendingProcessors,
      List<AnswerSize> answers)
      implements FromWorker {}

  /** The answers of one replica. A bad one was unusable or repeated. */
  record Judged(String alias, int replica, long good, long bad) {
    private static final Shape<Judged> SHAPE =
        Shapes.object(f ->
            new Judged(
                f.key("alias", Format.STRING, Judged::alias).required(),
                f.key("replica", Shapes.INDEX, Judged::replica).required(),
                f.key("good", Shapes.LONG_INDEX, Judged::good).required(),
                f.key("bad", Shapes.LONG_INDEX, Judged::bad).required()));
  }

  Shape<FromWorker> SHAPE =
      Shapes.<FromWorker>tagged(
              KEY,
              "",
              List.of(
                  Fault.VARIANT,
                  event(
                      "progress",
                      Progress.class,
                      f ->
                          new Progress(
                              f.key("done", Shapes.LONG_INDEX, Progress::done).required(),
                              f.key("total", Shapes.LONG_INDEX, Progress::total).required())),
                  event(
                      "variables",
                      Variables.class,
                      f ->
                          new Variables(
                              f.key("values", Shapes.STRINGS_BY_NAME, Variables::values)
                                  .required())),
                  event(
                      "surveyed",
                      Surveyed.class,
                      f ->
                          new Surveyed(
                              f.key("takes_batches", Shapes.BOOLEAN, Surveyed::takesBatches)
                                  .required(),
                              f.key("is_divisible", Shapes.BOOLEAN, Surveyed::isDivisible)
                                  .required(),
                              f.key("rules", Common.RULE_NEEDS, Surveyed::rules).required())),
                  event(
                      "ruled",
                      Ruled.class,
                      f ->
                          new Ruled(
                              f.key("verdict", Verdict.SHAPE.named("Verdict"), Ruled::verdict)
                                  .required())),
                  event(
                      "texts",
                      Texts.class,
                      f ->
                          new Texts(
                              f.key("records", Common.RECORDS, Texts::records).required(),
                              f.key("texts", Shapes.list(Shapes.STRINGS), Texts::texts)
                                  .required())),
                  event("ready", Ready.class, _ -> new Ready()),
                  event(
                      "made",
                      Made.class,
                      f -> new Made(f.key("records", Common.RECORDS, Made::records).required())),
                  event(
                      "saved",
                      Saved.class,
                      f -> new Saved(f.key("segment", Segment.SHAPE, Saved::segment).required())),
                  event(
                      "failed",
                      Failed.class,
                      f ->
                          new Failed(
                              f.key(
                                      "failure",
                                      RecordFailure.SHAPE.named("Failure"),
                                      Failed::failure)
                                  .required())),
                  event(
                      "counted",
                      Counted.class,
                      f ->
                          new Counted(
                              f.key("pace", Governor.Report.SHAPE.named("Pace"), Counted::pace)
                                  .required(),
                              f.key("usage", Usage.SHAPE.named("Usage"), Counted::usage).required(),
                              f.key(
                                      "replicas",
                                      Shapes.list(Judged.SHAPE.named("Judged")),
                                      Counted::replicas)
                                  .required(),
                              f.key("has_passed_test", Shapes.BOOLEAN, Counted::hasPassedTest)
                                  .required())),
                  event(
                      "finished",
                      Finished.class,
                      f ->
                          new Finished(
                              f.key("rows", WrittenRows.SHAPE, Finished::rows).orNull(),
                              f.key(
                                      "filtered",
                                      Shapes.list(LeftOut.Group.SHAPE.named("FilteredGroup")),
                                      Finished::filtered)
                                  .required(),
                              f.key(
                                      "pending_processors",
                                      Shapes.STRINGS,
                                      Finished::pendingProcessors)
                                  .required(),
                              f.key("answers", Shapes.list(AnswerSize.SHAPE), Finished::answers)
                                  .required()))))
          .named("FromWorker");

  private static <V extends FromWorker> Variant<FromWorker, V> event(
      String tag, Class<V> type, Function<Fields<V>, V> fields) {
    return Common.kind(KEY, tag, type, fields);
  }
}
