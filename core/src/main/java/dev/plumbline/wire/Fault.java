package dev.plumbline.wire;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import org.jspecify.annotations.Nullable;

/**
 * Why a worker cannot do what it was asked. The words are for the user.
 *
 * @param inRecipe null unless a recipe has failed
 */
public record Fault(String message, String help, Kind kind, @Nullable InRecipe inRecipe)
    implements FromWorker {
  static final Variant<FromWorker, Fault> VARIANT =
      Common.kind(
          "event",
          "fault",
          Fault.class,
          f ->
              new Fault(
                  f.key("message", Format.STRING, Fault::message).required(),
                  f.key("help", Format.STRING, Fault::help).required(),
                  f.key("kind", Shapes.choice(Kind.values()).named("FaultKind"), Fault::kind)
                      .required(),
                  f.key("in_recipe", InRecipe.SHAPE, Fault::inRecipe).orNull()));

  /** Whether another try can help. */
  public enum Kind {
    PERMANENT,
    TEMPORARY,
    /** A model or tool refuses every request, so no record is to blame. */
    SERVICE
  }

  /**
   * Where the mistake is.
   *
   * @param key the key of the run file's {@code builder}, or empty if the code is at fault
   * @param line 0 if it is not known
   */
  public record InRecipe(Code code, String key, String file, int line) {
    private static final Shape<InRecipe> SHAPE =
        Shapes.object(f ->
            new InRecipe(
                f.key("code", Common.CODE, InRecipe::code).required(),
                f.key("key", Format.STRING, InRecipe::key).required(),
                f.key("file", Format.STRING, InRecipe::file).required(),
                f.key("line", Shapes.INDEX, InRecipe::line).required()));
  }

  /** The message with its place, for where no line of a file can be shown. */
  public String text() {
    return inRecipe == null || inRecipe.line == 0
        ? message
        : message + " (" + inRecipe.file + ", line " + inRecipe.line + ")";
  }
}
