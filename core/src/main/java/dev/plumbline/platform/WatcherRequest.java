package dev.plumbline.platform;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Client;
import dev.plumbline.config.ImageBuild;
import dev.plumbline.config.JobOptions;
import dev.plumbline.config.Partitions;
import dev.plumbline.config.Profile;
import dev.plumbline.config.Submission;
import dev.plumbline.config.WatcherJob;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.TimeLimit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a run's watcher asks of Slurm, with the defaults filled in. */
public record WatcherRequest(JobOptions options, int cpus, int gpus, TimeLimit timeLimit) {
  private static final TimeLimit LONGEST_DEFAULT = TimeLimit.of("01:00:00");
  private static final WatcherJob UNSET = new WatcherJob(null, null, null, null, null, null, null);

  /** {@code cpuPartition} is the partition for small jobs, if the cluster is known. */
  public static WatcherRequest of(
      Profile profile, Submission submission, Client client, @Nullable Identifier cpuPartition) {
    WatcherJob own = requireNonNullElse(profile.watcher(), UNSET);
    Optional<ImageBuild> build = Optional.ofNullable(profile.imageBuild());
    JobOptions jobs = submission.options();
    Partitions partition =
        Optional.ofNullable(own.partition())
            .or(() -> Optional.ofNullable(cpuPartition))
            .or(() -> build.map(ImageBuild::partition))
            .map(name -> new Partitions(name.text()))
            .orElse(jobs.partition());
    boolean sharesJobPartition =
        jobs.partition() == null || jobs.partition().names().contains(String.valueOf(partition));
    TimeLimit usual =
        submission.timeLimit().seconds() < LONGEST_DEFAULT.seconds()
            ? submission.timeLimit()
            : LONGEST_DEFAULT;
    JobOptions written =
        new JobOptions(
            null, null, own.qos(), own.constraint(), null, own.memory(), null, own.sbatchOptions());
    JobOptions defaults =
        new JobOptions(
            jobs.account(),
            partition,
            sharesJobPartition ? jobs.qos() : null,
            null,
            null,
            build.map(ImageBuild::memory).orElse(null),
            null,
            null);
    return new WatcherRequest(
        written.orElse(defaults),
        Math.min(2, client.cpus()),
        requireNonNullElse(own.gpus(), 0),
        requireNonNullElse(own.timeLimit(), build.map(ImageBuild::timeLimit).orElse(usual)));
  }
}
