package dev.plumbline.wire;

import dev.plumbline.shape.Shape;

/**
 * A question for the worker. The module of that name has a {@code main}, which takes the request
 * and gives the reply or raises a {@link Fault}.
 *
 * @param takesSecrets whether each {@code ${secret:NAME}} in the request is filled in
 */
public record WorkerCommand<Q, R>(
    String name, Shape<Q> request, Shape<R> reply, boolean takesSecrets) {
  static <Q, R> WorkerCommand<Q, R> of(String name, Shape<Q> request, Shape<R> reply) {
    return new WorkerCommand<>(name, request, reply, false);
  }

  WorkerCommand<Q, R> withSecrets() {
    return new WorkerCommand<>(name, request, reply, true);
  }
}
