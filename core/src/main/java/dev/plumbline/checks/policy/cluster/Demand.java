package dev.plumbline.checks.policy.cluster;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.JobOptions;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.Memory;
import dev.plumbline.lock.Gres;
import dev.plumbline.lock.NodeKind;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The amount of one resource that a job needs on each node, and the place that asks for it.
 *
 * @param resource as Slurm's limits name it: {@code cpu}, {@code mem}, {@code gres/gpu:h100}
 * @param supply how much of the resource one node has
 */
record Demand(String resource, long amount, Place place, ToLongFunction<NodeKind> supply) {
  private static final String GPUS = "gres/gpu";

  static List<Demand> of(Intent intent) {
    Profile profile = intent.profile().value();
    JobOptions options = intent.jobOptions();
    int gpus = profile.gpuRequestMode() == Profile.GpuRequestMode.GRES ? intent.gpusAsked() : 0;
    List<Demand> all = new ArrayList<>();
    if (gpus > 0) {
      all.add(
          of(
              new Gres(Gres.GPU, Objects.toString(profile.gpuType(), null), gpus),
              intent.gpusPerNode().place()));
    }
    all.add(
        Located.each(
                requireNonNullElse(options.sbatchOptions(), List.<String>of()),
                intent.placeOfOption("sbatch_options"))
            .stream()
            .filter(option -> option.value().matches("--cpus-per-task=[0-9]{1,9}"))
            .findFirst()
            .map(option ->
                new Demand(
                    "cpu",
                    Long.parseLong(option.value().split("=", 2)[1]),
                    option.place(),
                    NodeKind::cpus))
            .orElse(
                new Demand(
                    "cpu",
                    intent.client().value().cpus(),
                    intent.client().at("cpus"),
                    NodeKind::cpus)));
    Memory perGpu = profile.scheduler().memPerGpu();
    if (options.memory() != null) {
      all.add(
          new Demand(
              "mem",
              options.memory().mebibytes(),
              intent.placeOfOption("memory"),
              NodeKind::memory));
    } else if (perGpu != null && gpus > 0) {
      all.add(
          new Demand(
              "mem",
              times(perGpu.mebibytes(), gpus),
              intent.profile().at("scheduler", "mem_per_gpu"),
              NodeKind::memory));
    }
    Located.each(
            requireNonNullElse(options.extraGres(), List.<String>of()),
            intent.placeOfOption("extra_gres"))
        .forEach(gres -> all.add(of(Gres.parse(gres.value()), gres.place())));
    return all;
  }

  private static Demand of(Gres gres, Place place) {
    return new Demand(
        "gres/" + gres.label(),
        gres.count(),
        place,
        kind -> kind.amountOf(gres.name(), gres.type()));
  }

  /** A limit on {@code gres/gpu} counts GPUs of every type. */
  boolean countsAs(@Nullable String limited) {
    return resource.equals(limited) || resource.startsWith(limited + ":");
  }

  /** "8 GPUs", "500 GiB of memory". */
  String describe(long quantity) {
    return switch (resource) {
      case "cpu" -> Words.count(quantity, "CPU");
      case "node" -> Words.count(quantity, "node");
      case "mem" -> Words.gibibytes(quantity) + " of memory";
      default ->
          countsAs(GPUS)
              ? Words.count(quantity, "GPU")
              : quantity + " of `" + resource.substring("gres/".length()) + "`";
    };
  }

  /** Saturates instead of overflowing, so that a huge request is still too large. */
  static long times(long amount, long factor) {
    return (long) ((double) amount * factor);
  }
}
