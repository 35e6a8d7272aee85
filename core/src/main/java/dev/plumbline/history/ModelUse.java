package dev.plumbline.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.journal.Account;
import dev.plumbline.journal.ModelTime;
import dev.plumbline.journal.ModelTime.Cause;
import dev.plumbline.journal.Turn;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.pool.Seat;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where one alias's time went, over all attempts of a run.
 *
 * @param deployment null unless the jobs start its servers
 * @param busy how full its servers were while the jobs generated, from 0 to 1
 * @param isMeasured false if {@code busy} is only the share of the time with an open request
 * @param tokensPerSecond the mean of one job, as is {@code openRequests}
 * @param cachedShare the share of prompt tokens that its servers found in their caches; null if
 *     they do not say
 * @param preemptions how often its servers dropped a request's cache to make room
 * @param turns its replicas' times in a pool, in all attempts
 * @param limit what limited it for the longest time, which is {@code limitShare} of that time
 */
public record ModelUse(
    String alias,
    @Nullable ResolvedDeployment deployment,
    double busy,
    boolean isMeasured,
    double tokensPerSecond,
    double openRequests,
    GpuHours gpuHours,
    Cause limit,
    double limitShare,
    @Nullable Double cachedShare,
    long preemptions,
    List<Turn> turns,
    int jobs) {

  /** A server that is half full counts as half generating and half idle. */
  public record GpuHours(double loading, double generating, double idle) {}

  /** Leaves out the aliases that no job has asked yet. */
  public static List<ModelUse> of(History history) {
    Map<String, List<ModelTime>> byAlias = new LinkedHashMap<>();
    accounts(history)
        .flatMap(account -> account.models().stream())
        .forEach(time -> byAlias.computeIfAbsent(time.alias(), _ -> new ArrayList<>()).add(time));
    return byAlias.values().stream()
        .filter(times ->
            times.stream()
                .anyMatch(time -> time.millis() > 0 && time.openMillis() + time.outputTokens() > 0))
        .map(times -> of(history, times))
        .toList();
  }

  private static ModelUse of(History history, List<ModelTime> times) {
    String alias = times.getFirst().alias();
    ResolvedDeployment deployment = history.plan().startedFor(alias).orElse(null);
    List<Turn> turns =
        accounts(history)
            .flatMap(account -> account.turns().stream())
            .filter(turn -> turn.alias().equals(alias))
            .toList();
    double millis = sum(times, ModelTime::millis);
    double busyMillis = sum(times, ModelTime::busyMillis);
    double promptTokens = sum(times, ModelTime::promptTokens);
    // The time in which it had servers, weighted by their share of all that it may have.
    double servingMillis =
        turns.isEmpty()
            ? millis
            : inPool(requireNonNull(deployment), turns, turn -> turn.ended() - turn.ready());
    Map<Cause, Long> limits = new LinkedHashMap<>();
    times.stream()
        .flatMap(time -> time.limits().stream())
        .forEach(each -> limits.merge(each.cause(), each.millis(), Long::sum));
    // In a pool, what matters is what held it back in its own turns.
    long waited =
        limits.size() > 1 && !turns.isEmpty()
            ? requireNonNullElse(limits.remove(new Cause(ModelTime.Limit.TURN, null)), 0L)
            : 0;
    Map.Entry<Cause, Long> longest =
        Collections.max(limits.entrySet(), Map.Entry.comparingByValue());
    return new ModelUse(
        alias,
        deployment,
        Math.min(1, busyMillis / Math.max(1, servingMillis)),
        times.stream().anyMatch(ModelTime::isMeasured),
        1000 * sum(times, ModelTime::outputTokens) / millis,
        sum(times, ModelTime::openMillis) / millis,
        hours(history, deployment, turns, busyMillis / 1000),
        longest.getKey(),
        longest.getValue() / Math.max(1, millis - waited),
        promptTokens == 0 ? null : Math.min(1, sum(times, ModelTime::cachedTokens) / promptTokens),
        (long) sum(times, ModelTime::preemptions),
        turns,
        times.size());
  }

  private static GpuHours hours(
      History history,
      @Nullable ResolvedDeployment deployment,
      List<Turn> turns,
      double busySeconds) {
    double all = history.attemptHistories().stream().mapToDouble(history::allocatedSeconds).sum();
    double loading =
        history.attemptHistories().stream()
            .mapToDouble(
                attempt -> Math.min(attempt.startUpSeconds(), history.allocatedSeconds(attempt)))
            .sum();
    if (deployment != null && !turns.isEmpty()) {
      all = inPool(deployment, turns, turn -> turn.ended() - turn.started()) / 1000;
      loading = inPool(deployment, turns, turn -> turn.ready() - turn.started()) / 1000;
    }
    double generating = Math.min(busySeconds, all - loading);
    double perSecond =
        deployment == null
            ? 0
            : deployment.topology().replicaCount()
                * deployment.topology().gpusPerReplica()
                / 3600.0;
    return new GpuHours(
        loading * perSecond, generating * perSecond, (all - loading - generating) * perSecond);
  }

  /** Each turn counts with its share of the pool. */
  private static double inPool(
      ResolvedDeployment deployment, List<Turn> turns, ToLongFunction<Turn> millis) {
    return (double) turns.stream().mapToLong(millis).sum() / Seat.of(deployment).size();
  }

  private static Stream<Account> accounts(History history) {
    return history.attemptHistories().stream()
        .flatMap(attempt -> Stream.ofNullable(attempt.account()));
  }

  private static double sum(List<ModelTime> times, ToLongFunction<ModelTime> figure) {
    return (double) times.stream().mapToLong(figure).sum();
  }
}
