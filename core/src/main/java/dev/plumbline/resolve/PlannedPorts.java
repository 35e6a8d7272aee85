package dev.plumbline.resolve;

import dev.plumbline.contracts.DeploymentId;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Numbered;
import dev.plumbline.document.LazyList;
import dev.plumbline.plan.Port;
import java.util.List;

/** Assigns ports. Each role has its own range of 1,000, so no two ports on a node can collide. */
public final class PlannedPorts {
  public static final int PER_ROLE = 1000;

  private static final int FIRST_ENDPOINT = 17_000;
  private static final int FIRST_HTTP = FIRST_ENDPOINT + PER_ROLE;
  private static final int FIRST_RENDEZVOUS = FIRST_HTTP + PER_ROLE;
  private static final Numbered HTTP = new Numbered("-http-", 5);
  private static final Numbered RENDEZVOUS = new Numbered("-rendezvous-", 5);

  private PlannedPorts() {}

  /** The client's endpoint for this deployment. */
  public static Port endpoint(Slot slot) {
    Identifier name = new Identifier(DeploymentId.of(slot.index()) + "-logical-endpoint");
    return new Port(name, Port.Role.LOGICAL_ENDPOINT, 0, FIRST_ENDPOINT + slot.index());
  }

  /** One for each replica; then one more for each, if replicas span nodes. */
  public static List<Port> ofServers(Slot slot) {
    int replicas = Math.toIntExact(slot.replicas());
    boolean spansNodes = slot.deployment().topology().nodesPerReplica() > 1;
    return new LazyList<>(
        spansNodes ? 2 * replicas : replicas,
        i ->
            i < replicas
                ? port(slot, i, HTTP, Port.Role.HTTP, FIRST_HTTP + slot.earlierLanes())
                : port(
                    slot,
                    i - replicas,
                    RENDEZVOUS,
                    Port.Role.RENDEZVOUS,
                    FIRST_RENDEZVOUS + slot.earlierLanes()));
  }

  private static Port port(Slot slot, int replica, Numbered suffix, Port.Role role, long first) {
    long group = replica / slot.lanes();
    return new Port(
        new Identifier(DeploymentId.of(slot.index()) + suffix.of(replica)),
        role,
        Math.toIntExact(slot.firstNode() + group * slot.deployment().topology().nodesPerReplica()),
        Math.toIntExact(first + replica % slot.lanes()));
  }
}
