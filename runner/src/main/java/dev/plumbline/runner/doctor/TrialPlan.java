package dev.plumbline.runner.doctor;

import dev.plumbline.compiler.Options;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.RunId;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.plan.StoredPlan;
import dev.plumbline.platform.Platform;
import dev.plumbline.runner.locking.Locker;
import dev.plumbline.runner.locking.ProfileSurvey;
import dev.plumbline.runner.locking.Purpose;
import dev.plumbline.runner.locking.images.Images;
import dev.plumbline.runner.project.ProfileFile;
import dev.plumbline.runner.project.RunFiles;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Plans the trial of a site as an ordinary run, so that its jobs ask for what a real run's would.
 */
record TrialPlan(
    ProfileFile file, Options options, Optional<String> image, Consumer<String> progress) {
  private static final String RUN =
      """
      schema_version: 1
      name: doctor
      client: {cpus: 1}
      submission: {job_name: plumb-doctor, time_limit: 15}
      invocation: {num_records: 1, dataset_name: none}
      builder:
        inline:
          model_configs: [%s]
          columns: [{name: id, column_type: sampler, sampler_type: uuid, params: {}}]
      deployments: [%s]
      """;

  /** The job has two nodes only if the cluster allows that. */
  Result<StoredPlan> compile(int mostNodes) {
    return ProfileSurvey.select(file, options)
        .then(profile ->
            imageName(profile)
                .then(name -> {
                  int nodes = Platform.of(profile).hasNodes() ? mostNodes : 1;
                  int gpus = profile.gpusPerNode().orIfAuto(1);
                  Result<StoredPlan> largest = compile(profile, name, nodes, gpus);
                  Result<StoredPlan> possible =
                      largest.value().isEmpty() && nodes > 1
                          ? compile(profile, name, 1, gpus)
                          : largest;
                  // With `auto`, only a plan tells how many GPUs the server is to be tried with.
                  return possible
                      .value()
                      .map(StoredPlan::plan)
                      .filter(plan -> plan.resolvedGpusPerNode() > gpus)
                      .map(plan ->
                          compile(profile, name, plan.nodeCount(), plan.resolvedGpusPerNode()))
                      .orElse(possible);
                }));
  }

  private Result<StoredPlan> compile(Profile profile, Optional<String> name, int nodes, int gpus) {
    String run =
        profile.usesContainers() && name.isEmpty()
            ? RUN.formatted("", "")
            : RUN.formatted(
                "{alias: trial, model: trial, provider: none}",
                deployment(profile, name, nodes, gpus));
    RunId id = new RunId("doctor-" + UUID.randomUUID().toString().substring(0, 8));
    return RunnerException.catching(
            "",
            () -> {
              try (Folders.Scratch scratch = Folders.Scratch.temporary(file.host())) {
                Path path = scratch.path().resolve("trial.yaml");
                Result<Locker.Locked> locked =
                    new Locker(
                            new RunFiles(file, path, null)
                                .withSource(Source.of(path.toString(), run)),
                            options.withRunId(id),
                            progress)
                        .lock(Purpose.TRIAL);
                return Result.unlessErrors(
                    aboutTheProfile(locked.diagnostics(), scratch.path()),
                    () -> locked.orElseThrow().compiled().stored());
              }
            })
        .then(plan -> plan);
  }

  private static String deployment(Profile profile, Optional<String> image, int nodes, int gpus) {
    Stream<String> mounts =
        profile.containerMounts().stream()
            .filter(_ -> profile.usesContainers())
            .map(mount -> mount.target().text());
    Node.Mapping server =
        Node.Mapping.EMPTY
            .with("type", "command")
            .with(
                "command",
                Node.of(
                    Stream.concat(Stream.of("/bin/sh", "-c", SiteTrial.SERVER, "{port}"), mounts)
                        .toList(),
                    Node::of));
    return Canonical.COMPACT
        .text(
            Node.Mapping.EMPTY
                .with("model_alias", "trial")
                .with("model", "none/none")
                .with("resources", Node.Mapping.EMPTY.with("nodes", Node.of(nodes)))
                .with(
                    "topology",
                    Node.Mapping.EMPTY.with("tensor_parallel", Node.of(Math.max(1, gpus))))
                .with(
                    "server",
                    image
                        .map(name -> server.with("image", Node.Mapping.EMPTY.with("name", name)))
                        .orElse(server)))
        .strip();
  }

  private Result<Optional<String>> imageName(Profile profile) {
    return !profile.usesContainers() || image.isPresent()
        ? Result.of(image)
        : new Images(file.host(), profile, new ResultCache(file.host()))
            .list()
            .map(registry ->
                registry.images().stream()
                    .filter(entry -> !entry.fact("kind").equals(Optional.of("client")))
                    .map(entry -> entry.name().text())
                    .findFirst());
  }

  /**
   * The user has not written the trial's run file, so its warnings are dropped, and its errors lose
   * their line.
   */
  private static List<Diagnostic> aboutTheProfile(List<Diagnostic> all, Path scratch) {
    return all.stream()
        .flatMap(each ->
            !each.location().file().startsWith(scratch.toString())
                ? Stream.of(each)
                : each.isError()
                    ? Stream.of(Diagnostic.about("", each.code(), each.message(), each.help()))
                    : Stream.empty())
        .toList();
  }
}
