package dev.plumbline.history;

import dev.plumbline.journal.ModelTime;
import dev.plumbline.journal.ModelTime.Cause;
import dev.plumbline.plan.ResolvedDeployment;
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
 * @param deployment null for a hosted model
 * @param busy how full its servers were while the jobs generated, from 0 to 1
 * @param isMeasured false if {@code busy} is only the share of the time with an open request
 * @param tokensPerSecond the mean of one job, as is {@code openRequests}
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
    double limitShare) {

  /** A server that is half full counts as half generating and half idle. */
  public record GpuHours(double loading, double generating, double idle) {}

  /** Leaves out the aliases that no job has asked yet. */
  public static List<ModelUse> of(History history) {
    Map<String, List<ModelTime>> byAlias = new LinkedHashMap<>();
    history.attemptHistories().stream()
        .flatMap(attempt -> Stream.ofNullable(attempt.account()))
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
    ResolvedDeployment deployment =
        history.plan().deployments().stream()
            .filter(each -> each.authored().modelAlias().equals(alias))
            .findFirst()
            .orElse(null);
    double millis = sum(times, ModelTime::millis);
    double busyMillis = sum(times, ModelTime::busyMillis);
    Map<Cause, Long> limits = new LinkedHashMap<>();
    times.stream()
        .flatMap(time -> time.limits().stream())
        .forEach(each -> limits.merge(each.cause(), each.millis(), Long::sum));
    Map.Entry<Cause, Long> longest =
        Collections.max(limits.entrySet(), Map.Entry.comparingByValue());
    return new ModelUse(
        alias,
        deployment,
        Math.min(1, busyMillis / millis),
        times.stream().anyMatch(ModelTime::isMeasured),
        1000 * sum(times, ModelTime::outputTokens) / millis,
        sum(times, ModelTime::openMillis) / millis,
        hours(history, deployment, busyMillis / 1000),
        longest.getKey(),
        longest.getValue() / millis);
  }

  private static GpuHours hours(
      History history, @Nullable ResolvedDeployment deployment, double busySeconds) {
    double all = history.attemptHistories().stream().mapToDouble(history::allocatedSeconds).sum();
    double loading =
        history.attemptHistories().stream()
            .mapToDouble(
                attempt -> Math.min(attempt.startUpSeconds(), history.allocatedSeconds(attempt)))
            .sum();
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

  private static double sum(List<ModelTime> times, ToLongFunction<ModelTime> figure) {
    return (double) times.stream().mapToLong(figure).sum();
  }
}
