package dev.plumbline.wire;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a worker needs before it imports Data Designer.
 *
 * @param copies where to import each of the recipe's modules from
 */
public record Preparation(
    List<AbsolutePath> wheels, @Nullable RecipeCode recipe, Map<String, AbsolutePath> copies) {
  public static final Shape<Preparation> SHAPE =
      Shapes.<Preparation>object(f ->
              new Preparation(
                  f.key("wheels", Common.PATHS, Preparation::wheels).required(),
                  f.key("recipe", RecipeCode.SHAPE.named("RecipeCode"), Preparation::recipe)
                      .orNull(),
                  f.key(
                          "copies",
                          Shapes.map(Format.STRING, AbsolutePath.SHAPE),
                          Preparation::copies)
                      .required()))
          .named("Preparation");

  /** {@code locate} gives the path of each module, by its name. */
  public static Preparation of(
      List<AbsolutePath> wheels,
      @Nullable RecipeCode recipe,
      Function<String, AbsolutePath> locate) {
    Map<String, AbsolutePath> copies = new TreeMap<>();
    if (recipe != null) {
      recipe.modules().keySet().forEach(name -> copies.put(name, locate.apply(name)));
    }
    return new Preparation(wheels, recipe, copies);
  }
}
