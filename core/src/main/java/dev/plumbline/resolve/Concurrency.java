package dev.plumbline.resolve;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Invocation;
import dev.plumbline.config.ModelConcurrency;
import dev.plumbline.shape.Place;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** The limits on what a job keeps open. */
public final class Concurrency {
  public static final String RECORD_CAP = "max_in_flight_tasks";

  private static final long DATA_DESIGNERS_DEFAULT = 4;

  // These three are part of the plan's bytes, so they cannot change.
  private static final int MOST_HOSTED = 1024;
  private static final int MOST_PER_REPLICA = 4096;

  /** Each request needs a local port, and Linux has about 28,000. */
  private static final int MOST = 24_576;

  private Concurrency() {}

  /** The upper bound for each alias that is set to {@code auto}. */
  static Map<String, Integer> bounds(Intent intent, List<Slot> slots) {
    Map<String, Integer> deployed = new HashMap<>();
    for (Slot slot : slots) {
      int most = (int) Math.min(MOST, slot.replicas() * MOST_PER_REPLICA);
      slot.deployment().aliases().forEach(alias -> deployed.put(alias, most));
    }
    intent
        .external()
        .forEach(each -> each.value().aliases().forEach(alias -> deployed.put(alias, MOST)));
    Map<String, Integer> bounds = new LinkedHashMap<>();
    requireNonNull(intent.aliases()).value().stream()
        .filter(intent.invocation().value().concurrency()::isAuto)
        .forEach(alias -> bounds.put(alias, deployed.getOrDefault(alias, MOST_HOSTED)));
    return Collections.unmodifiableMap(bounds);
  }

  /** The number for an alias that is not set to {@code auto}. */
  public static int fixed(Invocation invocation, Builder builder, String alias) {
    return invocation.concurrency().of(alias).orElse(null) instanceof ModelConcurrency.Fixed fixed
        ? fixed.count()
        : Math.clamp(
            Builder.wholeNumber(inBuilder(builder, alias)).orElse(DATA_DESIGNERS_DEFAULT),
            1,
            Integer.MAX_VALUE);
  }

  /**
   * A builder that was saved from Python always states Data Designer's default, so that number says
   * nothing.
   */
  static boolean isUnset(Invocation invocation, Builder builder, String alias) {
    return invocation.concurrency().of(alias).isEmpty()
        && fixed(invocation, builder, alias) == DATA_DESIGNERS_DEFAULT;
  }

  public static Place inBuilder(Builder builder, String alias) {
    return builder
        .modelsByAlias()
        .getOrDefault(alias, Place.nowhere())
        .at("inference_parameters", "max_parallel_requests");
  }

  /**
   * The most records in progress, if the run file sets that. Data Designer's default does not
   * apply, because it would silently cap the requests.
   */
  public static OptionalInt recordCap(Invocation invocation) {
    return invocation.runConfig().node().get(RECORD_CAP) == null
        ? OptionalInt.empty()
        : OptionalInt.of(invocation.runConfig().value().maxInFlightTasks());
  }
}
