package dev.plumbline.runner.node.serving;

import dev.plumbline.journal.Failure;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.runner.node.AttemptStoppedException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** One server process that has been started. */
public interface ServerHandle {
  ServerProcess process();

  /**
   * Whether the server's own program runs. Until then, its step waits or its container is being
   * unpacked.
   */
  boolean hasBegun();

  /** Whether it has answered a real request. A rank that takes no requests is always ready. */
  boolean isReady();

  /** Why it is not ready yet. */
  String state();

  /** Has the compile cache saved for later jobs. */
  void saveCache();

  /** Whether it answers a small request in time. */
  CompletableFuture<Boolean> test(Duration timeout);

  /**
   * Throws if it has ended, or has not become ready in time. {@code hasServed} is true once all the
   * job's servers have been ready.
   */
  void requireAlive(boolean hasServed) throws AttemptStoppedException;

  /** A failure that names the server, its node and its log. */
  AttemptStoppedException stopped(Failure.Cause cause, String what);

  /** Completes when no process of it is left. */
  CompletableFuture<Void> stop();
}
