package dev.plumbline.plan;

import dev.plumbline.config.Client;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;

/** The process that runs Data Designer: on the job's first node, and without a GPU. */
public record ResolvedClient(
    Client authored, ClientRuntime runtime, ArtifactReference dependencyLock, List<Port> ports) {
  static final Shape<ResolvedClient> SHAPE = Shapes.object(ResolvedClient::declare);

  public ResolvedClient {
    ports = List.copyOf(ports);
  }

  private static ResolvedClient declare(Fields<ResolvedClient> f) {
    f.constant("host_node_index", Shapes.integer(0, 0), "");
    f.constant("gpu_count", Shapes.integer(0, 0), "");
    return new ResolvedClient(
        f.key("authored", Client.SHAPE, ResolvedClient::authored).required(),
        f.key("runtime", ClientRuntime.SHAPE, ResolvedClient::runtime).required(),
        f.key("dependency_lock", ArtifactReference.SHAPE, ResolvedClient::dependencyLock)
            .required(),
        f.key("ports", Shapes.list(Port.SHAPE), ResolvedClient::ports)
            .doc("One endpoint for each deployment.")
            .required());
  }
}
