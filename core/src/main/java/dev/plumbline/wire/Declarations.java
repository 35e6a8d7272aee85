package dev.plumbline.wire;

import dev.plumbline.lock.ColumnGraph;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;

/**
 * Asks what a builder's code may read in a job. {@code keys} are variables that it may read without
 * a pin.
 */
public record Declarations(Preparation preparation, BuilderText builder, List<String> keys) {
  public static final WorkerCommand<Declarations, Reply> COMMAND =
      WorkerCommand.<Declarations, Reply>of(
              "declarations",
              Shapes.object(f ->
                  new Declarations(
                      f.key("preparation", Preparation.SHAPE, Declarations::preparation).required(),
                      BuilderText.declare(f, Declarations::builder),
                      f.key("keys", Shapes.STRINGS, Declarations::keys).required())),
              Shapes.object(f ->
                  new Reply(
                      f.key("doubts", Shapes.STRINGS_BY_NAME, Reply::doubts).required(),
                      f.key("graph", Common.GRAPH, Reply::graph).required())))
          .withSecrets();

  /**
   * What the code has to say.
   *
   * @param doubts what it may read without a pin, by {@code columns/NAME} or {@code
   *     processors/NAME}
   * @param graph for a plan of release 0.1.0, which has none
   */
  public record Reply(Map<String, String> doubts, ColumnGraph graph) {}
}
