package dev.plumbline.state;

import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The readiness of the servers of an attempt, or of one of its deployments. */
public enum ReadinessState {
  PENDING,
  /** The scheduler has restarted the job from the beginning. */
  RESTARTING,
  STARTING,
  READY,
  FAILED,
  STOPPED;

  static final Shape<ReadinessState> SHAPE = Shapes.choice(values());

  boolean mayBecome(ReadinessState next) {
    return next == this
        || switch (this) {
          case PENDING -> next != READY;
          case RESTARTING -> next != PENDING && next != READY;
          case STARTING -> next != PENDING;
          case READY -> next != PENDING && next != STARTING;
          case FAILED -> next == STOPPED;
          case STOPPED -> false;
        };
  }
}
