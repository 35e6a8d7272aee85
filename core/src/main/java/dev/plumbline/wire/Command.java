package dev.plumbline.wire;

import dev.plumbline.shape.Shape;

/**
 * A question for the worker. The module of that name has a {@code main}, which takes the request
 * and gives the reply or raises a {@link Fault}.
 *
 * @param takesSecrets whether each {@code ${secret:NAME}} in the request is filled in
 */
public record Command<Q, R>(String name, Shape<Q> request, Shape<R> reply, boolean takesSecrets) {
  static <Q, R> Command<Q, R> of(String name, Shape<Q> request, Shape<R> reply) {
    return new Command<>(name, request, reply, false);
  }

  Command<Q, R> withSecrets() {
    return new Command<>(name, request, reply, true);
  }
}
