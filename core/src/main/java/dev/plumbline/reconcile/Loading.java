package dev.plumbline.reconcile;

import static java.util.Objects.requireNonNull;

import dev.plumbline.state.AttemptReadiness;
import dev.plumbline.state.Probe;
import dev.plumbline.state.ReadinessState;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The running shards whose servers are not all ready.
 *
 * @param reason the first such shard's last answer from a server, or why it has none
 */
public record Loading(List<Integer> shards, Optional<String> reason) {
  /** {@code byShard} has the readiness of the running shards, in order. */
  public static Loading of(Map<Integer, AttemptReadiness> byShard) {
    List<Integer> shards =
        byShard.entrySet().stream()
            .filter(each -> each.getValue().state().compareTo(ReadinessState.READY) < 0)
            .map(Map.Entry::getKey)
            .toList();
    return new Loading(
        shards,
        shards.stream()
            .flatMap(shard -> requireNonNull(byShard.get(shard)).deployments().stream())
            .flatMap(deployment ->
                Stream.ofNullable(deployment.lastProbe())
                    .filter(probe -> probe.outcome() == Probe.Outcome.FAILURE)
                    .map(probe ->
                        Words.fill(
                            "the server of `{}` is not ready: {}",
                            deployment.modelAlias(),
                            probe.redactedMessage())))
            .findFirst());
  }
}
