package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Memory;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The Slurm options that a profile sets for all its runs, and that a run file may override. */
public record JobOptions(
    @Nullable Identifier account,
    @Nullable Partitions partition,
    @Nullable Identifier qos,
    @Nullable String constraint,
    @Nullable Identifier reservation,
    @Nullable Memory memory,
    @Nullable List<String> extraGres,
    @Nullable List<String> sbatchOptions) {

  static final Format CONSTRAINT =
      Format.of("a Slurm feature expression, with paired brackets and no whitespace", "a100|h100")
          .matching("[A-Za-z0-9_(\\[][A-Za-z0-9_.:=+&|,*()\\[\\]-]*")
          .upTo(1024)
          .where(text -> isPaired(text, "(", ")") && isPaired(text, "[", "]"))
          .takingNumbers();
  private static final Format GRES =
      Format.of("one Slurm resource other than `gpu`, as `name[:type][:count]`", "tmpspace:10G")
          .matching(
              "(?![Gg][Pp][Uu](:|$))[A-Za-z0-9][A-Za-z0-9_.-]*(:[A-Za-z0-9][A-Za-z0-9_.-]*){0,2}")
          .upTo(1024)
          .advising(JobOptions::adviseOnGres);

  public static final JobOptions NONE =
      new JobOptions(null, null, null, null, null, null, null, null);

  /** These options, with each that is unset taken from {@code fallback}. */
  public JobOptions orElse(JobOptions fallback) {
    return new JobOptions(
        first(account, fallback.account),
        first(partition, fallback.partition),
        first(qos, fallback.qos),
        first(constraint, fallback.constraint),
        first(reservation, fallback.reservation),
        first(memory, fallback.memory),
        first(extraGres, fallback.extraGres),
        first(sbatchOptions, fallback.sbatchOptions));
  }

  private static <T> @Nullable T first(@Nullable T value, @Nullable T fallback) {
    return value != null ? value : fallback;
  }

  private static boolean isPaired(String text, String opening, String closing) {
    return text.replace(opening, "").length() == text.replace(closing, "").length();
  }

  private static Optional<String> adviseOnGres(String text) {
    return text.toLowerCase(Locale.ROOT).startsWith("gpu")
        ? Optional.of("remove it: the profile's `gpus_per_node` and `gpu_type` ask for the GPUs")
        : Optional.empty();
  }

  /** Declares the options as keys of the object that contains them. */
  static <R> JobOptions declare(Fields<R> f, Function<R, JobOptions> in) {
    return new JobOptions(
        f.key("account", Identifier.SHAPE, in.andThen(JobOptions::account))
            .doc("Slurm's `--account`.")
            .orNull(),
        f.key("partition", Partitions.SHAPE, in.andThen(JobOptions::partition))
            .doc("Slurm's `--partition`.")
            .orNull(),
        f.key("qos", Identifier.SHAPE, in.andThen(JobOptions::qos))
            .doc("Slurm's `--qos`.")
            .orOmit(),
        f.key("constraint", CONSTRAINT, in.andThen(JobOptions::constraint))
            .doc("Slurm's `--constraint`.")
            .orOmit(),
        f.key("reservation", Identifier.SHAPE, in.andThen(JobOptions::reservation))
            .doc("Slurm's `--reservation`.")
            .orOmit(),
        f.key("memory", Memory.SHAPE, in.andThen(JobOptions::memory))
            .doc("Memory for each node. It replaces the profile's `mem_per_gpu`.")
            .orOmit(),
        f.key("extra_gres", Shapes.list(GRES), in.andThen(JobOptions::extraGres))
            .doc("Generic resources for each node, in addition to its GPUs.")
            .orOmit(),
        f.key("sbatch_options", SbatchOptions.SHAPE, in.andThen(JobOptions::sbatchOptions))
            .doc("More options for `sbatch`, such as `--exclusive`.")
            .orOmit());
  }
}
