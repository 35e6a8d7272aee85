package dev.plumbline.dispatch;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Ranges;
import dev.plumbline.contracts.RecordRange;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A shard's workers, and the records that each would lose if it died. */
final class Crew {

  private final Map<Integer, Member> workers = new TreeMap<>();
  private int started;
  private int givenUp;
  private long saves;

  static final class Member {
    final int id;
    final Set<Long> open = new HashSet<>();

    /** Rows, and records that are filtered. */
    final Set<Long> unsaved = new HashSet<>();

    private final long savesBeforeStart;
    boolean isReady;
    boolean isToldToSave;

    private Member(int id, long savesBeforeStart) {
      this.id = id;
      this.savesBeforeStart = savesBeforeStart;
    }
  }

  Member get(int id) {
    return requireNonNull(workers.get(id));
  }

  List<Member> ready() {
    return workers.values().stream().filter(worker -> worker.isReady).toList();
  }

  boolean isEmpty() {
    return workers.isEmpty();
  }

  long open() {
    return workers.values().stream().mapToLong(worker -> worker.open.size()).sum();
  }

  /** Orders new workers until there are this many, less those that were given up. */
  List<Order> fill(int wanted) {
    List<Order> orders = new ArrayList<>();
    while (workers.size() < Math.max(1, wanted - givenUp)) {
      workers.put(++started, new Member(started, saves));
      orders.add(new Order.Start(started));
    }
    return orders;
  }

  void saved(int id, List<RecordRange> records) {
    Member worker = get(id);
    Ranges.records(records).forEach(worker.unsaved::remove);
    worker.isToldToSave = false;
    saves++;
  }

  /**
   * Returns whether the worker is replaced. That needs rows to have been saved since its start, so
   * that a shard cannot start workers for ever.
   */
  boolean remove(Member worker) {
    workers.remove(worker.id);
    boolean isReplaced = saves > worker.savesBeforeStart;
    givenUp += isReplaced ? 0 : 1;
    return isReplaced;
  }
}
