package dev.plumbline.lock;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * The sizes that determine a transformer's memory use.
 *
 * @param fullLayers the layers that attend to the whole context, and not to a window
 * @param window the tokens that the other layers attend to; null if there are none, or the lock
 *     does not say
 * @param latentSize what latent attention caches for one token and layer; 0 for the usual kind
 * @param layerParameters in all layers together, excluding embeddings
 */
public record ModelShape(
    int layers,
    int fullLayers,
    @Nullable Integer window,
    int kvHeads,
    int headSize,
    int latentSize,
    int hiddenSize,
    int vocabulary,
    boolean tiedEmbeddings,
    int experts,
    int expertWidth,
    long layerParameters,
    @Nullable Quantization quantization) {

  static final Shape<ModelShape> SHAPE = Shapes.object(ModelShape::declare);

  private static ModelShape declare(Fields<ModelShape> f) {
    return new ModelShape(
        f.key("layers", Shapes.COUNT, ModelShape::layers).required(),
        f.key("full_layers", Shapes.INDEX, ModelShape::fullLayers)
            .doc("The layers without a sliding window.")
            .required(),
        f.key("window", Shapes.COUNT, ModelShape::window)
            .doc("The tokens of the other layers' sliding window.")
            .orOmit(),
        f.key("kv_heads", Shapes.COUNT, ModelShape::kvHeads).required(),
        f.key("head_size", Shapes.COUNT, ModelShape::headSize).required(),
        f.key("latent_size", Shapes.INDEX, ModelShape::latentSize)
            .doc("0 without latent attention.")
            .required(),
        f.key("hidden_size", Shapes.COUNT, ModelShape::hiddenSize).required(),
        f.key("vocabulary", Shapes.COUNT, ModelShape::vocabulary).required(),
        f.key("tied_embeddings", Shapes.BOOLEAN, ModelShape::tiedEmbeddings).required(),
        f.key("experts", Shapes.INDEX, ModelShape::experts).required(),
        f.key("expert_width", Shapes.INDEX, ModelShape::expertWidth).required(),
        f.key("layer_parameters", Shapes.LONG_INDEX, ModelShape::layerParameters)
            .doc("The parameters of all layers, excluding embeddings.")
            .required(),
        f.key("quantization", Quantization.SHAPE, ModelShape::quantization).orOmit());
  }

  /**
   * How a checkpoint's layers are stored.
   *
   * @param block the side of the squares that share a scale; 0 if there are none
   * @param narrowsCache whether the checkpoint asks for an 8-bit cache
   */
  public record Quantization(String method, int bits, int block, boolean narrowsCache) {
    static final Shape<Quantization> SHAPE =
        Shapes.object(f ->
            new Quantization(
                f.key("method", Format.TEXT, Quantization::method).required(),
                f.key("bits", Shapes.integer(1, 16), Quantization::bits).required(),
                f.key("block", Shapes.INDEX, Quantization::block).required(),
                f.key("narrows_cache", Shapes.BOOLEAN, Quantization::narrowsCache).required()));
  }
}
