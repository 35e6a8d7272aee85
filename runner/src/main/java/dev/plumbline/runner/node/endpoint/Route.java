package dev.plumbline.runner.node.endpoint;

import dev.plumbline.dispatch.Replicas;
import dev.plumbline.pace.ServerLoad;
import java.util.Optional;

/** How one deployment's requests reach its replicas, which are numbered from 0. */
public interface Route extends AutoCloseable {
  /** Where the workers send their requests, on this node. */
  int port();

  /** Starts to read the servers' metrics. */
  void followMetrics();

  /** The load of the replicas that are in service. Empty unless each has current metrics. */
  Optional<ServerLoad> load();

  /** The number of requests that have been sent to the replicas. */
  long requests();

  /** A number that changes when the metrics show new tokens, even within one long answer. */
  double progress();

  /** What has happened at the replica since the last call. */
  Replicas.Reading takeReading(int replica);

  /** Counts the answers that a worker has checked. */
  void judged(int replica, long good, long bad);

  void putIn(int replica);

  /** The replica gets no more requests, and may answer those that it has. */
  void drain(int replica);

  /** The replica gets no more requests, and its open ones go to the others. */
  void takeOut(int replica);

  @Override
  void close();
}
