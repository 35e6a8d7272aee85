package dev.plumbline.lock;

import dev.plumbline.config.ServerType;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.function.Function;

/** An image file, and what was found inside it. */
public record LockedImage(AbsolutePath path, Sha256 sha256, Inspection inspection) {
  static final Shape<LockedImage> SHAPE = Shapes.object(f -> declare(f, image -> image));

  /** Declares these fields as keys of the object that contains them. */
  public static <R> LockedImage declare(Fields<R> f, Function<R, LockedImage> in) {
    return new LockedImage(
        f.key("path", AbsolutePath.SHAPE, in.andThen(LockedImage::path)).required(),
        f.key("sha256", Sha256.SHAPE, in.andThen(LockedImage::sha256)).required(),
        f.key("inspection", Inspection.SHAPE, in.andThen(LockedImage::inspection))
            .doc("What was found inside.")
            .required());
  }

  /** The result of inspecting the image that has the digest {@code sqshSha256}. */
  public record Inspection(Identifier inspectorVersion, Sha256 sqshSha256, Serving serving) {
    static final Shape<Inspection> SHAPE = Shapes.object(Inspection::declare);

    private static Inspection declare(Fields<Inspection> f) {
      f.version();
      return new Inspection(
          f.key("inspector_version", Identifier.SHAPE, Inspection::inspectorVersion).required(),
          f.key("sqsh_sha256", Sha256.SHAPE, Inspection::sqshSha256).required(),
          f.key("inspection", Serving.SHAPE, Inspection::serving).required());
    }
  }

  /** The server that the image contains. */
  public record Serving(ServerType serverType, String runtimeVersion, AbsolutePath executablePath) {
    static final Shape<Serving> SHAPE = Shapes.object(Serving::declare);

    private static Serving declare(Fields<Serving> f) {
      f.constant("kind", Shapes.word("serving"), "");
      return new Serving(
          f.key("server_type", Shapes.choice(ServerType.startable()), Serving::serverType)
              .required(),
          f.key("runtime_version", Distribution.VERSION, Serving::runtimeVersion).required(),
          f.key("executable_path", AbsolutePath.SHAPE, Serving::executablePath).required());
    }
  }
}
