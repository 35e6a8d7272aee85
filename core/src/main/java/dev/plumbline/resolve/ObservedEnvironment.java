package dev.plumbline.resolve;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Profile;
import dev.plumbline.config.Server;
import dev.plumbline.fit.Fit;
import dev.plumbline.fit.Gpu;
import dev.plumbline.lock.Cluster;
import dev.plumbline.lock.CountedSeed;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedImage;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.plan.MemoryBudget;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What was observed about the site and the inputs. It is used to check a run and to fill in unset
 * values.
 *
 * @param gpusPerNode what the nodes report
 * @param architecture the CPU that the runtime bundle is built for
 * @param isFinal whether a plan will be made from these observations. If so, missing information is
 *     an error and not a reason to skip a check
 * @param hasPins false under a lock that was made for exchange with data-designer-slurm
 */
public record ObservedEnvironment(
    @Nullable Cluster cluster,
    @Nullable Located<Integer> gpusPerNode,
    @Nullable String architecture,
    Map<String, LockedImage> images,
    Map<String, LockedModel> models,
    Map<String, Long> seedRows,
    @Nullable CountedSeed countedSeed,
    boolean isFinal,
    boolean hasPins) {
  public static final ObservedEnvironment UNSEEN =
      new ObservedEnvironment(null, null, null, Map.of(), Map.of(), Map.of(), null, false, true);

  public static ObservedEnvironment of(Located<Lock> located, Findings findings) {
    Lock lock = located.value();
    return new ObservedEnvironment(
        findings.isValid(located.at("cluster")) ? lock.cluster() : null,
        lock.gpusPerNode() == null
            ? null
            : new Located<>(lock.gpusPerNode(), located.at("gpus_per_node")),
        lock.architecture(),
        lock.images(),
        lock.models() != null && findings.isValid(located.at("models")) ? lock.models() : Map.of(),
        lock.seedRows() != null && findings.isValid(located.at("seed_rows"))
            ? lock.seedRows()
            : Map.of(),
        findings.isValid(located.at("counted_seed")) ? lock.countedSeed() : null,
        findings.isValid(located.place()),
        lock.pins() != null);
  }

  /** All the rows of the run's seed, if it is a table that has been read. */
  public Optional<Long> tableRows(Intent intent) {
    return intent.seedOnDisk().map(seed -> seedRows.get(seed.value().text()));
  }

  /** What each job asks of Slurm, if the run uses Slurm and the cluster has been queried. */
  public Optional<JobRequest> request(Intent intent) {
    return cluster == null || !intent.platform().usesSlurm()
        ? Optional.empty()
        : Optional.of(new JobRequest(intent, cluster));
  }

  /** Empty until the model has been inspected, and for a type of server that has no estimates. */
  public Optional<Fit> fit(Intent intent, int index) {
    Deployment deployment = intent.deployments().get(index).value();
    LockedModel model = models.get(intent.modelKey(deployment));
    Server server = deployment.server();
    if (model == null) {
      return Optional.empty();
    }
    return ServerKind.of(server)
        .memory(server, release(server))
        .map(memory ->
            new Fit(
                model,
                memory,
                gpu(intent).orElse(null),
                intent.tensorParallel().get(index),
                deployment.topology().nodesPerReplica()));
  }

  /** The version of the server in its image. */
  public @Nullable String release(Server server) {
    LockedImage image = server.image() == null ? null : images.get(server.image().key());
    return image == null ? null : image.inspection().serving().runtimeVersion();
  }

  /** One for each deployment; none if there is no GPU, or no model has been inspected. */
  public List<MemoryBudget> budgets(Intent intent) {
    if (intent.gpusPerNode().value() == 0 || models.isEmpty()) {
      return List.of();
    }
    return IntStream.range(0, intent.deployments().size())
        .mapToObj(
            index -> fit(intent, index).map(Fit::budget).orElseGet(() -> unknown(intent, index)))
        .toList();
  }

  private static MemoryBudget unknown(Intent intent, int index) {
    Server server = intent.deployments().get(index).value().server();
    return new MemoryBudget.Unknown(
        ServerKind.of(server).memory(server, null).isPresent()
            ? "the model has not been seen"
            : "there are estimates for vLLM only");
  }

  /**
   * The profile's setting takes precedence. Otherwise this is any GPU that the job may be given.
   */
  private Optional<Gpu> gpu(Intent intent) {
    if (intent.gpusPerNode().value() == 0) {
      return Optional.empty();
    }
    Profile profile = intent.profile().value();
    List<Optional<Gpu>> possible =
        (profile.gpuType() != null
                ? Stream.of(profile.gpuType().text())
                : request(intent).stream().flatMap(JobRequest::gpuTypes))
            .map(Gpu::ofType)
            .toList();
    Optional<Gpu> byType =
        possible.contains(Optional.<Gpu>empty())
            ? Optional.empty()
            : possible.stream().flatMap(Optional::stream).reduce(Gpu::or);
    return profile.gpuMemory() == null
        ? byType
        : Optional.of(Gpu.ofSize(profile.gpuMemory(), byType.filter(Gpu::isA100).isPresent()));
  }
}
