package dev.plumbline.config;

import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** The files that a builder reads, as the run file names them. */
public record InputBindings(
    @Nullable AuthoredPath seedPath, @Nullable AuthoredPath managedAssetsPath) {
  public static final Shape<InputBindings> SHAPE = Shapes.object(InputBindings::declare);

  private static InputBindings declare(Fields<InputBindings> f) {
    return new InputBindings(
        f.key("seed_path", AuthoredPath.SHAPE, InputBindings::seedPath)
            .doc("Replaces the builder's seed.")
            .orNull(),
        f.key("managed_assets_path", AuthoredPath.SHAPE, InputBindings::managedAssetsPath)
            .doc("Data Designer's managed datasets. Default: `managed-assets` in the workspace.")
            .orNull());
  }
}
