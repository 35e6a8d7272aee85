package dev.plumbline.config;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A container image, given by either its name in the registry or its file, but not both. */
public record ImageReference(@Nullable Identifier name, @Nullable AbsolutePath path) {
  private static final Format FILE =
      AbsolutePath.FORMAT
          .describedAs("an absolute path that ends in `.sqsh` or `.sif`", "/images/vllm.sqsh")
          .where(ImageReference::isImageFile)
          .advising(_ -> Optional.empty());
  public static final Shape<ImageReference> SHAPE = Shapes.object(ImageReference::declare);

  /** The image's key in the lock. */
  public String key() {
    return name != null ? name.text() : String.valueOf(path);
  }

  public static boolean isImageFile(String path) {
    return isSif(path) || path.toLowerCase(Locale.ROOT).endsWith(".sqsh");
  }

  /** Whether it is in Apptainer's format. */
  public static boolean isSif(String path) {
    return path.toLowerCase(Locale.ROOT).endsWith(".sif");
  }

  private static ImageReference declare(Fields<ImageReference> f) {
    return new ImageReference(
        f.key("name", Identifier.SHAPE, ImageReference::name)
            .doc("Its name in the workspace's image registry.")
            .orNull(),
        f.key("path", AbsolutePath.shape(FILE), ImageReference::path)
            .doc("Its file, in place of `name`.")
            .orNull());
  }
}
