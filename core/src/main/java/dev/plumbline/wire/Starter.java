package dev.plumbline.wire;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * Reads what a run file needs from a recipe's text. {@code function} is empty if the worker is to
 * choose.
 */
public record Starter(String file, String function) {
  public static final WorkerCommand<Starter, Reply> COMMAND =
      WorkerCommand.of(
          "starter",
          Shapes.object(f ->
              new Starter(
                  f.key("file", Format.STRING, Starter::file).required(),
                  f.key("function", Format.STRING, Starter::function).required())),
          Shapes.object(f ->
              new Reply(
                  f.key("records", Shapes.LONG_INDEX, Reply::records).required(),
                  f.key("aliases", Shapes.STRINGS, Reply::aliases).required(),
                  f.key("builder", Shapes.STRINGS, Reply::builder).required(),
                  f.key("invocation", Shapes.STRINGS, Reply::invocation).required(),
                  f.key("client", Shapes.STRINGS, Reply::client).required(),
                  f.key("open", Shapes.STRINGS, Reply::open).required())));

  /** Each section of the run file has lines of YAML. {@code open} lists what the user must add. */
  public record Reply(
      long records,
      List<String> aliases,
      List<String> builder,
      List<String> invocation,
      List<String> client,
      List<String> open) {}
}
