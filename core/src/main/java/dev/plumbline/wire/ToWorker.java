package dev.plumbline.wire;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.dispatch.Order;
import dev.plumbline.saved.Segment;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a job sends to a worker of the command {@code generate}, after the {@link Preparation}: the
 * {@link ShardOrder}, then {@link Start}, then the dispatcher's orders.
 */
public sealed interface ToWorker
    permits ShardOrder,
        ToWorker.Start,
        ToWorker.Secrets,
        ToWorker.Restore,
        ToWorker.Make,
        ToWorker.Limit,
        ToWorker.Retry,
        ToWorker.Steer,
        ToWorker.Drop,
        ToWorker.Save,
        ToWorker.Finish {
  /**
   * The worker's own part.
   *
   * @param segmentList where it lists the batches that it saves beside that file
   * @param isFirst whether it reads the seed and tests the hosted models for all
   */
  record Start(AbsolutePath folder, AbsolutePath segmentList, boolean isFirst)
      implements ToWorker {}

  /** The answer to {@link FromWorker.Variables}: all the secrets that the job knows. */
  record Secrets(List<SecretPattern> patterns) implements ToWorker {}

  /**
   * Records that are begun from now on continue from these saved columns.
   *
   * @param workerFolders those that may have the images that the columns name
   */
  record Restore(List<Segment> segments, List<AbsolutePath> workerFolders) implements ToWorker {}

  /** See {@link Order.Make}. */
  record Make(List<Long> records) implements ToWorker {}

  /** The most open requests, for each deployment and hosted alias. */
  record Limit(Map<String, Long> shares) implements ToWorker {}

  /** See {@link Order.Retry}. */
  record Retry(long record, Order.Scope scope, @Nullable Long passed) implements ToWorker {}

  /** See {@link Order.Steer}. */
  record Steer(long record, Order.Step step, @Nullable String rule) implements ToWorker {}

  /** See {@link Order.Drop}. */
  record Drop(long record) implements ToWorker {}

  /** See {@link Order.Save}. */
  record Save() implements ToWorker {}

  /**
   * Write the shard's rows and attachments into the folder {@code output}.
   *
   * @param missing the records without a row
   * @param filtered the values of the filtered records
   * @param workerFolders those of all the shard's attempts, oldest first
   */
  record Finish(
      List<Segment> segments,
      List<RecordRange> missing,
      List<Segment> filtered,
      boolean isComplete,
      List<AbsolutePath> workerFolders,
      AbsolutePath output)
      implements ToWorker {}

  Shape<ToWorker> SHAPE =
      Shapes.<ToWorker>tagged(
              "order",
              "",
              List.of(
                  order("shard", ShardOrder.class, ShardOrder::declare),
                  order(
                      "start",
                      Start.class,
                      f ->
                          new Start(
                              f.key("folder", AbsolutePath.SHAPE, Start::folder).required(),
                              f.key("segment_list", AbsolutePath.SHAPE, Start::segmentList)
                                  .required(),
                              f.key("is_first", Shapes.BOOLEAN, Start::isFirst).required())),
                  order(
                      "secrets",
                      Secrets.class,
                      f ->
                          new Secrets(
                              f.key("patterns", SecretPattern.LIST, Secrets::patterns).required())),
                  order(
                      "restore",
                      Restore.class,
                      f ->
                          new Restore(
                              f.key("segments", Common.SEGMENTS, Restore::segments).required(),
                              f.key("worker_folders", Common.PATHS, Restore::workerFolders)
                                  .required())),
                  order(
                      "make",
                      Make.class,
                      f -> new Make(f.key("records", Common.RECORDS, Make::records).required())),
                  order(
                      "limit",
                      Limit.class,
                      f ->
                          new Limit(
                              f.key("shares", Shapes.COUNTS_BY_NAME, Limit::shares).required())),
                  order(
                      "retry",
                      Retry.class,
                      f ->
                          new Retry(
                              f.key("record", Shapes.LONG_INDEX, Retry::record).required(),
                              f.key("scope", Shapes.choice(Order.Scope.values()), Retry::scope)
                                  .required(),
                              f.key("passed", Shapes.LONG_INDEX, Retry::passed).orNull())),
                  order(
                      "steer",
                      Steer.class,
                      f ->
                          new Steer(
                              f.key("record", Shapes.LONG_INDEX, Steer::record).required(),
                              f.key("step", Shapes.choice(Order.Step.values()), Steer::step)
                                  .required(),
                              f.key("rule", Format.STRING, Steer::rule).orNull())),
                  order(
                      "drop",
                      Drop.class,
                      f -> new Drop(f.key("record", Shapes.LONG_INDEX, Drop::record).required())),
                  order("save", Save.class, _ -> new Save()),
                  order(
                      "finish",
                      Finish.class,
                      f ->
                          new Finish(
                              f.key("segments", Common.SEGMENTS, Finish::segments).required(),
                              f.key("missing", Ranges.SHAPE, Finish::missing).required(),
                              f.key("filtered", Common.SEGMENTS, Finish::filtered).required(),
                              f.key("is_complete", Shapes.BOOLEAN, Finish::isComplete).required(),
                              f.key("worker_folders", Common.PATHS, Finish::workerFolders)
                                  .required(),
                              f.key("output", AbsolutePath.SHAPE, Finish::output).required()))))
          .named("ToWorker");

  private static <V extends ToWorker> Variant<ToWorker, V> order(
      String tag, Class<V> type, Function<Fields<V>, V> fields) {
    return Common.kind("order", tag, type, fields);
  }
}
