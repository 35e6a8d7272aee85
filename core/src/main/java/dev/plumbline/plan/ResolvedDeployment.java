package dev.plumbline.plan;

import dev.plumbline.config.Deployment;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.DeploymentId;
import dev.plumbline.document.LazyList;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A deployment, placed on the job's nodes.
 *
 * @param image null without containers, where {@code executable} is the server instead
 * @param topology in a pool, as if the deployment had all the pool's GPUs
 * @param firstReplicas in a pool, the replicas that a job starts first; otherwise null
 */
public record ResolvedDeployment(
    DeploymentId deploymentId,
    Deployment authored,
    String servedModelName,
    @Nullable AbsolutePath modelPath,
    @Nullable ResolvedImage image,
    @Nullable AbsolutePath executable,
    List<Integer> nodeIndices,
    int gpusPerNode,
    int gpuStartIndex,
    ResolvedTopology topology,
    List<Port> ports,
    @Nullable List<Integer> firstReplicas) {

  public static final Shape<ResolvedDeployment> SHAPE = Shapes.object(ResolvedDeployment::declare);

  public ResolvedDeployment {
    nodeIndices = LazyList.copyOf(nodeIndices);
    ports = LazyList.copyOf(ports);
  }

  public ResolvedDeployment startingWith(@Nullable List<Integer> replicas) {
    return new ResolvedDeployment(
        deploymentId,
        authored,
        servedModelName,
        modelPath,
        image,
        executable,
        nodeIndices,
        gpusPerNode,
        gpuStartIndex,
        topology,
        ports,
        replicas);
  }

  /** Whether a job starts this replica before its first request. */
  public boolean startsFirst(int replica) {
    return firstReplicas == null || firstReplicas.contains(replica);
  }

  /** The number of those replicas. */
  public int firstReplicaCount() {
    return firstReplicas == null ? topology.replicaCount() : firstReplicas.size();
  }

  /** Empty for a model on the Hub. */
  public Optional<AbsolutePath> modelOnDisk() {
    return Optional.ofNullable(modelPath)
        .or(() -> authored.model().path().flatMap(path -> path.resolve(null)));
  }

  /** Its model's key in the plan's pins. */
  public String pinKey() {
    return modelPath != null ? modelPath.text() : authored.pinKey();
  }

  /**
   * One server, which has the same {@code gpus} GPUs from {@code firstGpu} on each of its nodes.
   */
  public record Replica(int index, int firstGpu, int gpus) {}

  /** The replicas that have a part on this node when a job starts. */
  public List<Replica> firstReplicasOn(int node) {
    return replicasOn(node).stream().filter(replica -> startsFirst(replica.index)).toList();
  }

  /** The replicas that have a part on this node of the job, or may have one in a pool. */
  public List<Replica> replicasOn(int node) {
    int position = node - nodeIndices.getFirst();
    if (position < 0 || position >= nodeIndices.size()) {
      return List.of();
    }
    int lanes = topology.replicasPerNodeGroup();
    int first = position / topology.nodesPerReplica() * lanes;
    int width = gpusPerNode / lanes;
    return new LazyList<>(
        lanes, lane -> new Replica(first + lane, gpuStartIndex + lane * width, width));
  }

  private static ResolvedDeployment declare(Fields<ResolvedDeployment> f) {
    int start =
        f.key("gpu_start_index", Shapes.COUNT, ResolvedDeployment::gpuStartIndex)
            .doc("Absent means 0.")
            .omitIf(0);
    return new ResolvedDeployment(
        f.key("deployment_id", DeploymentId.SHAPE, ResolvedDeployment::deploymentId).required(),
        f.key("authored", Deployment.SHAPE, ResolvedDeployment::authored).required(),
        f.key("served_model_name", Format.TEXT, ResolvedDeployment::servedModelName).required(),
        f.key("model_path", AbsolutePath.SHAPE, ResolvedDeployment::modelPath)
            .doc("The model's absolute path, if the run file gives a relative path.")
            .orOmit(),
        f.key("image", ResolvedImage.SHAPE, ResolvedDeployment::image)
            .doc("Absent without containers.")
            .orOmit(),
        f.key("executable", AbsolutePath.SHAPE, ResolvedDeployment::executable)
            .doc("Without containers: the server program found on PATH.")
            .orOmit(),
        f.key("node_indices", Shapes.list(Shapes.INDEX), ResolvedDeployment::nodeIndices)
            .required(),
        f.key("gpus_per_node", Shapes.INDEX, ResolvedDeployment::gpusPerNode)
            .doc("0 for servers on CPUs.")
            .required(),
        start,
        f.key("topology", ResolvedTopology.SHAPE, ResolvedDeployment::topology).required(),
        f.key("ports", Shapes.list(Port.SHAPE), ResolvedDeployment::ports).required(),
        f.key("first_replicas", Shapes.list(Shapes.INDEX), ResolvedDeployment::firstReplicas)
            .doc(
                "In a pool: the replicas that a job starts first. `topology` and `ports` are those of all that it may start.")
            .orOmit());
  }
}
