package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Memory;
import dev.plumbline.contracts.TimeLimit;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the small job that retries and merges asks of Slurm. A value that is null follows from the
 * run and the cluster.
 */
public record WatcherJob(
    @Nullable Identifier partition,
    @Nullable Identifier qos,
    @Nullable String constraint,
    @Nullable Memory memory,
    @Nullable TimeLimit timeLimit,
    @Nullable Integer gpus,
    @Nullable List<String> sbatchOptions) {
  static final Shape<WatcherJob> SHAPE = Shapes.object(WatcherJob::declare);

  private static WatcherJob declare(Fields<WatcherJob> f) {
    return new WatcherJob(
        f.key("partition", Identifier.SHAPE, WatcherJob::partition)
            .doc("Default: that of `image_build`, else one without GPUs, else the run's.")
            .orOmit(),
        f.key("qos", Identifier.SHAPE, WatcherJob::qos)
            .doc("Default: the run's, if it is in the run's partition.")
            .orOmit(),
        f.key("constraint", JobOptions.CONSTRAINT, WatcherJob::constraint)
            .doc("Slurm's `--constraint`.")
            .orOmit(),
        f.key("memory", Memory.SHAPE, WatcherJob::memory)
            .doc("Default: that of `image_build`, else the site's.")
            .orOmit(),
        f.key("time_limit", TimeLimit.SHAPE, WatcherJob::timeLimit)
            .doc("Default: that of `image_build`, else the run's, up to one hour.")
            .orOmit(),
        f.key("gpus", Shapes.COUNT, WatcherJob::gpus)
            .doc("Only for a site that starts no job without a GPU.")
            .orOmit(),
        f.key("sbatch_options", SbatchOptions.SHAPE, WatcherJob::sbatchOptions)
            .doc("More options for `sbatch`. Those of the run's jobs do not apply.")
            .orOmit());
  }
}
