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
import java.util.Map;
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

  /** The rows and the filtered records that the attempt begins with. */
  public List<Segment> settled() {
    return settled(List.of());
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
    List<Segment> settled = settled(saved);
    Map<String, List<RecordRange>> filtered = order.outcome().filtered().byRule();
    return new ToWorker.Finish(
        settled.stream().filter(Segment::isWhole).toList(),
        Ranges.unionOf(Stream.of(order.missing(), order.outcome().leftOut())),
        settled.stream()
            .filter(each -> each.rule() != null)
            .map(each ->
                each.withRecords(
                    each.records().stream()
                        .flatMap(range ->
                            Ranges.within(filtered.getOrDefault(each.rule(), List.of()), range)
                                .stream())
                        .toList()))
            .filter(each -> !each.records().isEmpty())
            .toList(),
        order.shortfall() == null,
        workerFolders(workers),
        output);
  }

  /** Empty unless columns of records that are still to be made have been saved. */
  Optional<ToWorker.Restore> restore(List<Segment> saved, int workers) {
    List<Segment> all =
        Stream.concat(saved.reversed().stream(), earlier.segments.stream()).toList();
    return all.stream().allMatch(each -> each.isWhole() || each.rule() != null)
        ? Optional.empty()
        : Optional.of(
            new ToWorker.Restore(
                Segment.unfinished(all).stream().filter(each -> each.rule() == null).toList(),
                workerFolders(workers)));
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

  private List<Segment> settled(List<Segment> saved) {
    return Segment.settled(
        Stream.of(
                shard.reused().segments().stream()
                    .filter(each -> each.isWhole() || each.rule() != null)
                    .toList(),
                saved.reversed(),
                earlier.segments)
            .flatMap(List::stream)
            .toList());
  }
}
