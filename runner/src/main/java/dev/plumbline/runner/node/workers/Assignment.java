package dev.plumbline.runner.node.workers;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import dev.plumbline.dispatch.Order;
import dev.plumbline.saved.Segment;
import dev.plumbline.saved.WorkFolder;
import dev.plumbline.wire.ShardOrder;
import dev.plumbline.wire.ToWorker;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The records that a {@link Generation} makes, and where their values are kept.
 *
 * @param output the folder for the finished rows
 */
public record Assignment(ShardOrder shard, WorkFolder work, Earlier earlier, AbsolutePath output) {
  /**
   * What the shard's earlier attempts have left.
   *
   * @param segments newest first, since a later attempt has made the records of any damaged file
   *     again
   * @param workerFolders oldest first
   */
  public record Earlier(List<Segment> segments, List<AbsolutePath> workerFolders) {
    public static final Earlier NONE = new Earlier(List.of(), List.of());
  }

  /** The records that have no finished row when the attempt begins. */
  List<RecordRange> missing() {
    return Ranges.minus(
        List.of(new RecordRange(shard.start(), shard.start() + shard.count())),
        Segment.finished(segments(List.of())));
  }

  ToWorker.Start start(Order.Start order) {
    return new ToWorker.Start(
        work.worker(order.worker()),
        work.segmentList(order.worker()),
        order.equals(Order.Start.FIRST));
  }

  /**
   * {@code saved} comes from the attempt's own workers, of which it has started {@code workers}.
   */
  ToWorker.Finish finish(Order.Finish order, List<Segment> saved, int workers) {
    return new ToWorker.Finish(
        segments(saved),
        order.missing(),
        order.shortfall() == null,
        workerFolders(workers),
        output);
  }

  /** Empty unless columns have been saved. */
  Optional<ToWorker.Restore> restore(List<Segment> saved, int workers) {
    List<Segment> all =
        Stream.concat(saved.reversed().stream(), earlier.segments.stream()).toList();
    return all.stream().allMatch(Segment::isWhole)
        ? Optional.empty()
        : Optional.of(new ToWorker.Restore(Segment.unfinished(all), workerFolders(workers)));
  }

  /** Whether it takes a record further than any earlier attempt has. */
  boolean isProgress(Segment unfinished) {
    int columns = requireNonNull(unfinished.columns()).size();
    Stream<RecordRange> before =
        earlier.segments.stream()
            .filter(each -> each.columns() != null && each.columns().size() >= columns)
            .flatMap(each -> each.records().stream());
    return columns > 0 && !Ranges.minus(unfinished.records(), Ranges.union(before)).isEmpty();
  }

  private List<AbsolutePath> workerFolders(int workers) {
    return Stream.concat(
            earlier.workerFolders.stream(),
            IntStream.rangeClosed(1, workers).mapToObj(work::worker))
        .toList();
  }

  private List<Segment> segments(List<Segment> saved) {
    return Stream.of(shard.reused().segments(), saved, earlier.segments)
        .flatMap(List::stream)
        .filter(Segment::isWhole)
        .toList();
  }
}
