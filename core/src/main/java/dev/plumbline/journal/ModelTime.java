package dev.plumbline.journal;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How one alias spent the time in which an attempt generated.
 *
 * @param busyMillis that time, weighted by how full its servers were
 * @param isMeasured false if the servers never showed how full they were; {@code busyMillis} is
 *     then the time with an open request
 * @param openMillis that time, weighted by the number of open requests
 * @param limits that time, divided by what limited the alias
 * @param promptTokens those that its servers looked for in their prefix caches; 0 if they do not
 *     say
 * @param cachedTokens those of them that were found
 */
public record ModelTime(
    String alias,
    long outputTokens,
    long busyMillis,
    boolean isMeasured,
    long openMillis,
    List<Limited> limits,
    long promptTokens,
    long cachedTokens,
    long preemptions) {

  /** Why an alias did not get more tokens. */
  public enum Limit {
    /** Its servers were full, which is the aim. */
    SERVER,
    /** It refused requests with status 429. */
    RATE_LIMIT,
    /** Its requests timed out. */
    TIMEOUT,
    /** Its number of open requests. */
    CONCURRENCY,
    /** The run file's {@code max_in_flight_tasks}. */
    MAX_IN_FLIGHT_TASKS,
    /** The CPUs of several workers, or of all that the job could start. */
    CLIENT,
    /** The CPU of a builder that cannot be divided among workers. */
    ONE_WORKER,
    /** Its records waited for another alias. */
    ALIAS,
    /** The builder takes whole batches, and no more of them may be in progress. */
    BATCHES,
    /** Its records waited for steps that use no model. */
    OTHER_STEPS,
    /** It had no server, as while other models had the GPUs of its pool. */
    TURN,
    /** The shard had no more records to begin. */
    RECORDS
  }

  /**
   * {@code alias} is the alias that was waited for or, with {@link Limit#CLIENT}, the one whose
   * concurrency allows no more workers.
   */
  public record Cause(Limit limit, @Nullable String alias) {}

  /** The time for which one cause was the limit. */
  public record Limited(Cause cause, long millis) {
    static final Shape<Limited> SHAPE =
        Shapes.object(f ->
            new Limited(
                new Cause(
                    f.key("limit", Shapes.choice(Limit.values()), each -> each.cause.limit)
                        .required(),
                    f.key("alias", Format.STRING, each -> each.cause.alias).orOmit()),
                f.key("millis", Shapes.LONG_INDEX, Limited::millis).required()));
  }

  static final Shape<ModelTime> SHAPE =
      Shapes.object(f ->
          new ModelTime(
              f.key("alias", Format.STRING, ModelTime::alias).required(),
              f.key("output_tokens", Shapes.LONG_INDEX, ModelTime::outputTokens).required(),
              f.key("busy_millis", Shapes.LONG_INDEX, ModelTime::busyMillis).required(),
              f.key("is_measured", Shapes.BOOLEAN, ModelTime::isMeasured).required(),
              f.key("open_millis", Shapes.LONG_INDEX, ModelTime::openMillis).required(),
              f.key("limits", Shapes.list(Limited.SHAPE), ModelTime::limits).required(),
              f.key("prompt_tokens", Shapes.LONG_COUNT, ModelTime::promptTokens).omitIf(0L),
              f.key("cached_tokens", Shapes.LONG_COUNT, ModelTime::cachedTokens).omitIf(0L),
              f.key("preemptions", Shapes.LONG_COUNT, ModelTime::preemptions).omitIf(0L)));

  public long millis() {
    return limits.stream().mapToLong(Limited::millis).sum();
  }
}
