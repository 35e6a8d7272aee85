package dev.plumbline.checks.policy.serving;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Invocation;
import dev.plumbline.config.ModelConcurrency;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Concurrency;
import dev.plumbline.resolve.Defaulting;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.Slot;
import dev.plumbline.servers.Arguments;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Warns of settings that would leave a deployment's GPUs waiting for requests. */
public record StarvationChecks(Intent intent, Builder builder, Findings findings) {
  /** Even a small model on a small GPU runs this many at little more cost than one. */
  private static final int FEWEST_PER_REPLICA = 32;

  /**
   * A shard that needs fewer rounds of requests than this is a trial, and ends soon in any case.
   */
  private static final int FEWEST_ROUNDS = 25;

  /** More replicas than this usually answer faster than one worker can ask. */
  private static final int MOST_REPLICAS_PER_CPU = 4;

  public static void check(Intent intent, Findings findings) {
    if (intent.builder() != null && intent.gpusPerNode().value() > 0 && !findings.hasErrors()) {
      new StarvationChecks(intent, intent.builder(), findings).check();
    }
  }

  private void check() {
    List<Slot> used =
        Slot.place(intent).stream()
            .filter(slot -> slot.deployment().aliases().stream().anyMatch(builder::uses))
            .toList();
    used.stream()
        .filter(slot -> !invocation().concurrency().isAuto(slot.deployment().modelAlias()))
        .forEach(this::requests);
    long wanted = used.stream().mapToLong(this::wanted).sum();
    Concurrency.recordCap(invocation()).ifPresent(cap -> records(cap, wanted));
    // The members of a pool do not have all their replicas at once.
    Map<Object, Long> replicas =
        used.stream()
            .collect(
                Collectors.toMap(
                    slot -> requireNonNullElse(slot.deployment().resources().pool(), slot.index()),
                    Slot::replicas,
                    Math::max));
    cpus(replicas.values().stream().mapToLong(Long::longValue).sum(), wanted);
  }

  private void requests(Slot slot) {
    String alias = slot.deployment().modelAlias();
    int requests = Concurrency.fixed(invocation(), builder, alias);
    if (requests >= needed(slot) || isTrial(requests)) {
      return;
    }
    Place setting = intent.invocation().at("model_concurrency");
    Place own =
        invocation().concurrency() instanceof ModelConcurrency.Fixed ? setting : setting.at(alias);
    findings
        .report(
            Code.GPUS_STARVED,
            own.isSet() ? own : slot.located().at("model_alias"),
            "`{}` gets only {} at a time for its {}, so its GPUs will be mostly idle",
            alias,
            Words.count(requests, "request"),
            Words.count(slot.replicas(), "replica"))
        .showing(
            own.isSet() ? Place.nowhere() : Concurrency.inBuilder(builder, alias),
            "the number comes from here")
        .help("set `invocation.model_concurrency` to `auto`");
  }

  private void records(int cap, long wanted) {
    if (cap < wanted && !isTrial(cap)) {
      findings
          .report(
              Code.GPUS_STARVED,
              intent.invocation().at("run_config", Concurrency.RECORD_CAP),
              "only {} may be in progress, and the servers need {} or more requests at a time",
              Words.count(cap, "record"),
              wanted)
          .help(
              "remove `{}`; the job then keeps as many records going as the servers need",
              Concurrency.RECORD_CAP);
    }
  }

  private void cpus(long replicas, long wanted) {
    int cpus = intent.client().value().cpus();
    if (replicas > (long) MOST_REPLICAS_PER_CPU * cpus && !isTrial(wanted)) {
      findings
          .report(
              Code.GPUS_STARVED,
              intent.client().at("cpus"),
              "the client has {}, which may be too few to keep {} busy",
              Words.count(cpus, "CPU"),
              Words.count(replicas, "replica"))
          .help("set `client.cpus` to {} or more", Math.ceilDiv(replicas, MOST_REPLICAS_PER_CPU));
    }
  }

  private long wanted(Slot slot) {
    String alias = slot.deployment().modelAlias();
    return invocation().concurrency().isAuto(alias)
        ? needed(slot)
        : Concurrency.fixed(invocation(), builder, alias);
  }

  private static long needed(Slot slot) {
    long slots =
        ServerKind.of(slot.deployment().server())
            .setting(ServerKind.Setting.MAX_REQUESTS, slot.located())
            .flatMap(limit -> Arguments.tokens(limit.value()))
            .orElse(Long.MAX_VALUE);
    return Math.min(FEWEST_PER_REPLICA, slots) * slot.replicas();
  }

  private boolean isTrial(long atOnce) {
    return invocation().numRecords() / intent.arrayTasks().value().count()
        <= FEWEST_ROUNDS * atOnce;
  }

  private Invocation invocation() {
    return Defaulting.of(intent).fill(intent.invocation().value());
  }
}
