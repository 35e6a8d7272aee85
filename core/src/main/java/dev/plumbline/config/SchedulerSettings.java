package dev.plumbline.config;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Memory;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What runs a profile's jobs, and their default options. */
public record SchedulerSettings(
    @Nullable Type type,
    JobOptions options,
    @Nullable Memory memPerGpu,
    @Nullable AbsolutePath binPath) {

  /** Slurm, or child processes on this machine. */
  public enum Type {
    SLURM,
    LOCAL
  }

  /** It is put on PATH, where a colon would split it. */
  public static final Shape<AbsolutePath> BIN_PATH =
      AbsolutePath.shape(
          AbsolutePath.FORMAT
              .describedAs("an absolute path without `:`", "/usr/bin")
              .where(path -> !path.contains(":"))
              .advising(_ -> Optional.empty()));

  static final Shape<SchedulerSettings> SHAPE = Shapes.object(SchedulerSettings::declare);

  public boolean isLocal() {
    return type == Type.LOCAL;
  }

  private static SchedulerSettings declare(Fields<SchedulerSettings> f) {
    return new SchedulerSettings(
        f.key("type", Shapes.choice(Type.values()), SchedulerSettings::type)
            .doc("What runs the jobs. Default: `slurm`.")
            .orOmit(),
        JobOptions.declare(f, SchedulerSettings::options),
        f.key("mem_per_gpu", Memory.SHAPE, SchedulerSettings::memPerGpu)
            .doc("Slurm's `--mem-per-gpu`.")
            .orNull(),
        f.key("bin_path", BIN_PATH, SchedulerSettings::binPath)
            .doc("The folder of `sbatch` and `srun`.")
            .orNull());
  }
}
