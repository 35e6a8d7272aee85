package dev.plumbline.pace;

import static java.util.Objects.requireNonNull;

import dev.plumbline.journal.ModelTime;
import dev.plumbline.journal.ModelTime.Cause;
import dev.plumbline.journal.ModelTime.Limit;
import dev.plumbline.pool.Demand;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Decides how many requests, records and workers a job keeps going, and accounts for each alias's
 * time. The same reports at the same times give the same decisions.
 */
public final class Governor {
  private static final int SMALLEST_WINDOW = 16;
  private static final int WINDOW_WITHOUT_MODELS = 1024;
  private static final long BYTES_WITHOUT_MODELS = 32 << 20;
  private static final int REPLICAS_PER_WORKER = 2;
  private static final int FEWEST_REQUESTS_PER_WORKER = 32;

  /** Workers count as busy from this share of a core, since they compete with other processes. */
  private static final double BUSY_CPU_SHARE = 0.6;

  private static final double SMOOTHING_MILLIS = 1500;

  /**
   * Workers are added only if this much work is left: about twice the time that one takes to load.
   */
  private static final int SECONDS_WORTH_A_WORKER = 8;

  /** Bounds the work that a crash loses in slow steps, such as a remote validator. */
  private static final int MOST_SECONDS_IN_OTHER_STEPS = 10;

  /** The memory for records that wait for a model's turn. */
  private static final long BYTES_OF_UNFINISHED = 1L << 30;

  /** A waiting record is in a worker as its values, as a prompt, and as a request. */
  private static final int COPIES_OF_A_RECORD = 3;

  private static final int BYTES_BESIDES_VALUES = 16 << 10;

  private final List<Lane> lanes;
  private final OptionalInt recordCap;
  private final int cpus;
  private final boolean hasOtherSteps;
  private final Map<Integer, WorkerState> workers = new TreeMap<>();
  private int wantedWorkers;
  private long cpuMillis;
  private long rowBytes;
  private double cpuShare;
  private double rowsPerSecond;
  private long rows;

  /**
   * What a worker has done since its last report.
   *
   * @param rowBytes about how large its rows are
   * @param unfinished its records that have a model's answer and are not yet rows; 0 without pools
   * @param shares the share of each alias's limit that it has in effect
   */
  public record Report(
      long cpuMillis,
      long rowBytes,
      long unfinished,
      Map<String, Traffic> traffic,
      Map<String, Long> shares) {
    public static final Shape<Report> SHAPE =
        Shapes.object(f ->
            new Report(
                f.key("cpu_millis", Shapes.LONG_INDEX, Report::cpuMillis).required(),
                f.key("row_bytes", Shapes.LONG_INDEX, Report::rowBytes).required(),
                f.key("unfinished", Shapes.LONG_INDEX, Report::unfinished).required(),
                f.key(
                        "traffic",
                        Shapes.map(Format.STRING, Traffic.SHAPE.named("Traffic")),
                        Report::traffic)
                    .required(),
                f.key("shares", Shapes.COUNTS_BY_NAME, Report::shares).required()));
  }

  /**
   * The state of the shard's records.
   *
   * @param unstarted records that no worker has been given yet
   * @param isDivisible whether several workers may make the records
   */
  public record Records(
      long made, long open, long unstarted, boolean isDivisible, boolean takesBatches) {}

  /**
   * What the job should have in progress from now on.
   *
   * @param window the most records in progress, in all workers together
   * @param shares for each worker whose shares have changed, the most open requests by alias
   */
  public record Decision(int window, int workers, Map<Integer, Map<String, Long>> shares) {}

  private static final class WorkerState {
    final Map<String, Traffic> traffic = new HashMap<>();
    Map<String, Long> inEffect = Map.of();
    Map<String, Long> granted = Map.of();
    long unfinished;

    Traffic of(Lane lane) {
      return traffic.getOrDefault(lane.alias(), Traffic.NONE);
    }

    Shares.Claim claim(Lane lane) {
      long share =
          Math.max(inEffect.getOrDefault(lane.alias(), 0L), granted.getOrDefault(lane.alias(), 0L));
      return new Shares.Claim(of(lane).open() + of(lane).held(), Math.max(share, of(lane).open()));
    }
  }

  /**
   * {@code hasOtherSteps} says whether a record may wait for something that is not a model, such as
   * a tool.
   */
  public Governor(List<Bounds> aliases, OptionalInt recordCap, int cpus, boolean hasOtherSteps) {
    this.hasOtherSteps = hasOtherSteps;
    this.lanes = aliases.stream().map(Lane::new).toList();
    this.recordCap = recordCap;
    this.cpus = Math.min(cpus, recordCap.orElse(cpus));
    long replicas =
        aliases.stream()
            .mapToLong(each -> Math.min(each.replicas(), each.most() / FEWEST_REQUESTS_PER_WORKER))
            .sum();
    int narrowest = aliases.stream().mapToInt(Bounds::most).min().orElse(cpus);
    this.wantedWorkers =
        Math.clamp(Math.ceilDiv(replicas, REPLICAS_PER_WORKER), 1, Math.min(this.cpus, narrowest));
  }

  /** The number of workers to have ready when the servers are. */
  public int workers() {
    return wantedWorkers;
  }

  public void report(int worker, Report report) {
    WorkerState state = workers.computeIfAbsent(worker, _ -> new WorkerState());
    state.inEffect = report.shares;
    state.unfinished = report.unfinished;
    report.traffic.forEach((alias, latest) ->
        state.traffic.merge(alias, latest, (earlier, _) -> earlier.counts().plus(latest)));
    cpuMillis += report.cpuMillis;
    rowBytes = report.rowBytes;
  }

  public void forget(int worker) {
    workers.remove(worker);
  }

  /** {@code replicas} has the number that each deployment has in service. */
  public void resize(Map<String, Integer> replicas) {
    for (Lane lane : lanes) {
      Optional.ofNullable(replicas.get(lane.alias())).ifPresent(lane::resize);
    }
  }

  /** What each model was asked in the last step. */
  public Map<String, Demand> demands() {
    return lanes.stream()
        .collect(Collectors.toMap(Lane::alias, lane -> lane.demand(areWorkersBusy())));
  }

  /** How many more records can begin, even if none ends. */
  public long room(Records records) {
    long most = Math.min(mostUnfinished(), recordCap.orElse(Integer.MAX_VALUE));
    return records.takesBatches ? 0 : Math.clamp(most - records.open, 0, records.unstarted);
  }

  private long mostUnfinished() {
    return BYTES_OF_UNFINISHED / (BYTES_BESIDES_VALUES + COPIES_OF_A_RECORD * rowBytes);
  }

  public long openRequests() {
    return workers.values().stream()
        .flatMap(worker -> worker.traffic.values().stream())
        .mapToLong(Traffic::open)
        .sum();
  }

  /** {@code loads} has the aliases whose servers have current metrics. */
  public Decision step(Records records, Map<String, ServerLoad> loads, long millis) {
    double weight = Math.min(1, millis / SMOOTHING_MILLIS);
    double cpu = (double) cpuMillis / Math.max(1, millis * workers.size());
    cpuShare += weight * (cpu - cpuShare);
    rowsPerSecond +=
        weight * (1000.0 * (records.made - rows) / Math.max(1, millis) - rowsPerSecond);
    cpuMillis = 0;
    rows = records.made;
    for (Lane lane : lanes) {
      Traffic traffic =
          workers.values().stream().map(each -> each.of(lane)).reduce(Traffic.NONE, Traffic::plus);
      lane.step(traffic, loads.get(lane.alias()), millis);
    }
    workers.values().forEach(each -> each.traffic.replaceAll((_, traffic) -> traffic.state()));
    lanes.forEach(lane -> lane.charge(cause(lane, records), millis));
    addWorkers(records);
    return new Decision(
        (int) Math.min(neededWindow(records), recordCap.orElse(Integer.MAX_VALUE)),
        wantedWorkers,
        share());
  }

  public List<ModelTime> times() {
    return lanes.stream().map(Lane::time).toList();
  }

  private boolean areWorkersBusy() {
    return cpuShare >= BUSY_CPU_SHARE;
  }

  private void addWorkers(Records records) {
    if (areWorkersBusy()
        && workers.size() >= wantedWorkers
        && records.unstarted > SECONDS_WORTH_A_WORKER * rowsPerSecond
        && lanes.stream().allMatch(lane -> lane.ownLimit(true).isEmpty())) {
      wantedWorkers = Math.min(narrowLane().map(Lane::most).orElse(cpus), 2 * wantedWorkers);
    }
  }

  /** The alias that allows fewer workers than the CPUs do, since each worker needs one request. */
  private Optional<Lane> narrowLane() {
    return lanes.stream()
        .filter(lane ->
            workers.values().stream().anyMatch(each -> each.traffic.containsKey(lane.alias())))
        .filter(lane -> lane.most() < cpus)
        .min(Comparator.comparingInt(Lane::most));
  }

  private long neededWindow(Records records) {
    if (lanes.isEmpty()) {
      long each =
          Math.clamp(
              BYTES_WITHOUT_MODELS / Math.max(1, rowBytes), SMALLEST_WINDOW, WINDOW_WITHOUT_MODELS);
      return each * Math.max(1, workers.size());
    }
    // Twice as many records as requests, so that a record is ready whenever a request ends.
    long forModels = 2 * lanes.stream().mapToLong(Lane::limit).sum();
    long inOtherSteps = records.open - lanes.stream().mapToLong(Lane::requests).sum();
    long allowance =
        areWorkersBusy() ? 0 : Math.max(0, Math.round(MOST_SECONDS_IN_OTHER_STEPS * rowsPerSecond));
    // Records that wait for a model's turn must not keep new ones from the model that has the GPUs.
    long unfinished =
        Math.min(
            mostUnfinished(), workers.values().stream().mapToLong(each -> each.unfinished).sum());
    return Math.max(
        SMALLEST_WINDOW, forModels + unfinished + Math.clamp(inOtherSteps, 0, allowance));
  }

  private Cause cause(Lane lane, Records records) {
    if (!lane.hasServers()) {
      return new Cause(Limit.TURN, null);
    }
    Optional<Limit> own = lane.ownLimit(areWorkersBusy());
    if (own.isPresent()) {
      return new Cause(own.get(), null);
    }
    return lanes.stream()
        .filter(other -> other.ownLimit(areWorkersBusy()).isPresent())
        .max(Comparator.comparingLong(Lane::requests))
        .map(other -> new Cause(Limit.ALIAS, other.alias()))
        .orElseGet(() ->
            areWorkersBusy() && records.isDivisible
                ? new Cause(Limit.CLIENT, narrowLane().map(Lane::alias).orElse(null))
                : new Cause(limitOfJob(records), null));
  }

  private Limit limitOfJob(Records records) {
    if (areWorkersBusy()) {
      return Limit.ONE_WORKER;
    }
    if (records.takesBatches && records.unstarted > 0) {
      return Limit.BATCHES;
    }
    if (records.unstarted > 0 && neededWindow(records) > recordCap.orElse(Integer.MAX_VALUE)) {
      return Limit.MAX_IN_FLIGHT_TASKS;
    }
    boolean areMostAtModels = 2 * lanes.stream().mapToLong(Lane::requests).sum() >= records.open;
    return !hasOtherSteps || (records.unstarted == 0 && areMostAtModels)
        ? Limit.RECORDS
        : Limit.OTHER_STEPS;
  }

  private Map<Integer, Map<String, Long>> share() {
    Map<String, List<Long>> byAlias = new TreeMap<>();
    for (Lane lane : lanes) {
      List<Shares.Claim> claims = workers.values().stream().map(each -> each.claim(lane)).toList();
      byAlias.put(lane.alias(), Shares.of(lane.hasServers() ? lane.limit() : 0, claims));
    }
    Map<Integer, Map<String, Long>> changed = new TreeMap<>();
    int position = 0;
    for (Map.Entry<Integer, WorkerState> worker : workers.entrySet()) {
      Map<String, Long> shares = new TreeMap<>();
      for (String alias : byAlias.keySet()) {
        shares.put(alias, requireNonNull(byAlias.get(alias)).get(position));
      }
      position++;
      if (!shares.equals(worker.getValue().granted)) {
        worker.getValue().granted = shares;
        changed.put(worker.getKey(), shares);
      }
    }
    return changed;
  }
}
