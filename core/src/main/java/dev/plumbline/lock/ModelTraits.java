package dev.plumbline.lock;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a model's own files say of the requests that it takes. What they do not say is null. */
public record ModelTraits(
    @Nullable String chatTemplate,
    @Nullable List<String> modalities,
    @Nullable Map<String, Double> sampling) {
  public static final ModelTraits UNKNOWN = new ModelTraits(null, null, null);

  static final Shape<ModelTraits> SHAPE = Shapes.object(ModelTraits::declare);

  private static ModelTraits declare(Fields<ModelTraits> f) {
    return new ModelTraits(
        f.key("chat_template", Format.STRING, ModelTraits::chatTemplate)
            .doc("Empty if the model has none.")
            .orOmit(),
        f.key(
                "modalities",
                Shapes.list(Shapes.word("text", "image", "video", "audio")),
                ModelTraits::modalities)
            .doc("What a request may contain.")
            .orOmit(),
        f.key(
                "sampling",
                Shapes.map(Format.WORD, Shapes.real("a number", 0.7, Double::isFinite)),
                ModelTraits::sampling)
            .doc(
                "The defaults in `generation_config.json`. vLLM uses them where a request sets none.")
            .orOmit());
  }
}
