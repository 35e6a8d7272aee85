package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.TimeLimit;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** The Slurm options of each job. */
public record Submission(
    JobOptions options, Identifier jobName, TimeLimit timeLimit, @Nullable String comment) {
  public static final Shape<Submission> SHAPE = Shapes.object(Submission::declare);

  public Submission withDefaults(JobOptions defaults) {
    return new Submission(options.orElse(defaults), jobName, timeLimit, comment);
  }

  private static Submission declare(Fields<Submission> f) {
    return new Submission(
        JobOptions.declare(f, Submission::options),
        f.key("job_name", Identifier.SHAPE, Submission::jobName)
            .doc("Slurm's `--job-name`.")
            .orElse(new Identifier("data-designer")),
        f.key("time_limit", TimeLimit.SHAPE, Submission::timeLimit)
            .doc(
                "The time limit of each job, in any Slurm format. Two fields mean minutes and seconds.")
            .orElse(TimeLimit.of("03:55:00")),
        f.key("comment", Format.TEXT.upTo(256), Submission::comment)
            .doc("Slurm's `--comment`.")
            .orNull());
  }
}
