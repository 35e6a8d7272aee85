package dev.plumbline.lock;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * A bound that a QOS or an association sets.
 *
 * @param resource for a bound on resources, such as {@code cpu}, {@code mem} or {@code gres/gpu}
 * @param value in seconds, jobs, MiB or units of the resource
 */
public record Limit(Kind kind, @Nullable String resource, long value) {
  /** Under the names that {@code sacctmgr} gives them. */
  public enum Kind {
    MAX_WALL("MaxWall"),
    MAX_TRES_PER_JOB("MaxTRESPerJob"),
    MAX_TRES_PER_NODE("MaxTRESPerNode"),
    MAX_TRES_PER_USER("MaxTRESPerUser"),
    MAX_TRES_PER_ACCOUNT("MaxTRESPerAccount"),
    MAX_TRES_MINUTES("MaxTRESMinsPerJob"),
    GROUP_TRES("GrpTRES"),
    MIN_TRES("MinTRESPerJob"),
    MAX_JOBS("MaxJobs"),
    GROUP_JOBS("GrpJobs"),
    MAX_SUBMIT("MaxSubmitJobs"),
    MAX_SUBMIT_PER_ACCOUNT("MaxSubmitJobsPerAccount"),
    GROUP_SUBMIT("GrpSubmitJobs");

    private final String slurmName;

    Kind(String slurmName) {
      this.slurmName = slurmName;
    }

    public String slurmName() {
      return slurmName;
    }

    /** Whether it counts the jobs in the queue, waiting ones included. */
    public boolean boundsSubmissions() {
      return this == MAX_SUBMIT || this == MAX_SUBMIT_PER_ACCOUNT || this == GROUP_SUBMIT;
    }
  }

  static final Shape<Limit> SHAPE =
      Shapes.object(f ->
          new Limit(
              f.key("kind", Shapes.choice(Kind.values()), Limit::kind).required(),
              f.key("resource", Format.WORD, Limit::resource).orOmit(),
              f.key("value", Shapes.LONG_INDEX, Limit::value)
                  .doc("In seconds, jobs, MiB or units of the resource.")
                  .required()));
}
