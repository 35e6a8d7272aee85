package dev.plumbline.lock;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/**
 * What a model's configuration and weight files say of it. What they do not say is null.
 *
 * @param checkpointBytes the size of the weights as a server loads them by default
 * @param shape only for the types whose memory use has been measured
 */
public record LockedModel(
    @Nullable String type,
    @Nullable Integer heads,
    @Nullable Integer context,
    boolean scalesPositions,
    @Nullable Long checkpointBytes,
    @Nullable ModelShape shape,
    @Nullable ModelTraits traits) {

  public static final Shape<LockedModel> SHAPE = Shapes.object(LockedModel::declare);

  public LockedModel withTraits(ModelTraits found) {
    return new LockedModel(
        type,
        heads,
        context,
        scalesPositions,
        checkpointBytes,
        shape,
        found.equals(ModelTraits.UNKNOWN) ? null : found);
  }

  private static LockedModel declare(Fields<LockedModel> f) {
    return new LockedModel(
        f.key("type", Format.TEXT, LockedModel::type).doc("Its `model_type`.").orOmit(),
        f.key("heads", Shapes.COUNT, LockedModel::heads).doc("Attention heads.").orOmit(),
        f.key("context", Shapes.COUNT, LockedModel::context)
            .doc("The context length, in tokens.")
            .orOmit(),
        f.key("scales_positions", Shapes.BOOLEAN, LockedModel::scalesPositions)
            .doc("Whether rope scaling may lengthen that context.")
            .orElse(false),
        f.key("checkpoint_bytes", Shapes.LONG_COUNT, LockedModel::checkpointBytes)
            .doc("Absent without safetensors files.")
            .orOmit(),
        f.key("shape", ModelShape.SHAPE, LockedModel::shape)
            .doc("Absent for a type whose memory use cannot be estimated.")
            .orOmit(),
        f.key("traits", ModelTraits.SHAPE, LockedModel::traits)
            .doc("What its files say of requests. An absent key is not known.")
            .orOmit());
  }
}
