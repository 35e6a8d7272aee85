package dev.plumbline.plan;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Node;
import dev.plumbline.lock.ColumnGraph;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The builder: stored inline, or else stored beside the plan under its digest. */
public record ResolvedBuilder(
    Sha256 contentSha256,
    List<String> modelAliases,
    @Nullable List<String> externalModelAliases,
    Node.@Nullable Mapping inline,
    @Nullable LocalPath authoredSource,
    @Nullable ArtifactReference source,
    @Nullable AbsolutePath seedPath,
    @Nullable String seedPin,
    Node.@Nullable Mapping keyOrder,
    @Nullable RecipeCode recipe,
    @Nullable ColumnGraph graph) {

  private static final Shape<List<String>> ALIASES = Shapes.list(Format.STRING);
  public static final Shape<ResolvedBuilder> SHAPE = Shapes.object(ResolvedBuilder::declare);

  public ResolvedBuilder {
    modelAliases = List.copyOf(modelAliases);
  }

  /** The run's copies of the recipe's modules. */
  public List<ArtifactReference> code(RunFolder run) {
    return recipe == null ? List.of() : recipe.copies(run);
  }

  private static ResolvedBuilder declare(Fields<ResolvedBuilder> f) {
    return new ResolvedBuilder(
        f.key("content_sha256", Sha256.SHAPE, ResolvedBuilder::contentSha256).required(),
        f.key("model_aliases", ALIASES, ResolvedBuilder::modelAliases).required(),
        f.key("external_model_aliases", ALIASES, ResolvedBuilder::externalModelAliases)
            .doc("The aliases of hosted models, which have no deployment.")
            .orOmit(),
        f.key("inline", Shapes.ANY_OBJECT, ResolvedBuilder::inline).orNull(),
        f.key("authored_source", LocalPath.SHAPE, ResolvedBuilder::authoredSource).orNull(),
        f.key("source", ArtifactReference.SHAPE, ResolvedBuilder::source).orNull(),
        f.key("seed_path", AbsolutePath.SHAPE, ResolvedBuilder::seedPath)
            .doc("The builder's own seed, where it gives a relative path and the run gives none.")
            .orOmit(),
        f.key("seed_pin", Format.TEXT, ResolvedBuilder::seedPin)
            .doc("The key in `pins` of the builder's own seed, where the run gives none.")
            .orOmit(),
        f.key("key_order", Shapes.ANY_OBJECT, ResolvedBuilder::keyOrder)
            .doc(
                "The keys as written, by their object's JSON Pointer, where sorting them would change the rows.")
            .orOmit(),
        f.key("recipe", RecipeCode.SHAPE, ResolvedBuilder::recipe)
            .doc("The code that gave the builder, if it is a Python recipe.")
            .orOmit(),
        f.key("graph", ColumnGraph.SHAPE, ResolvedBuilder::graph)
            .doc("The lock's column graph. It is not part of the run id.")
            .orOmit());
  }
}
