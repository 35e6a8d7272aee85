package dev.plumbline.servers;

import dev.plumbline.config.Server;
import dev.plumbline.plan.ResolvedDeployment;
import org.jspecify.annotations.Nullable;

/**
 * The facts from which one server process is started.
 *
 * @param server the deployment's server settings, with the paths in its arguments resolved
 * @param model as the server sees it, inside its container if it has one
 * @param commit the commit of a model on the Hub
 * @param internalPort the first of a block of ports for the process's own use
 * @param rendezvous set if its replica has several nodes
 * @param release the server's version, if it is known
 */
public record Launch(
    ResolvedDeployment deployment,
    Server server,
    String model,
    @Nullable String commit,
    String host,
    int port,
    int internalPort,
    long seed,
    int rank,
    @Nullable Rendezvous rendezvous,
    @Nullable String release) {
  /**
   * Where the processes of one replica find each other, and the address at which the others reach
   * this one.
   */
  public record Rendezvous(String host, int port, String ownAddress) {}
}
