package dev.plumbline.wire;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The size of one request and its answer. */
public record AnswerSize(
    long record, String column, long promptTokens, long outputTokens, boolean isCut) {
  public static final Shape<AnswerSize> SHAPE =
      Shapes.<AnswerSize>object(f ->
              new AnswerSize(
                  f.key("record", Shapes.LONG_INDEX, AnswerSize::record).required(),
                  f.key("column", Format.STRING, AnswerSize::column).required(),
                  f.key("prompt_tokens", Shapes.LONG_INDEX, AnswerSize::promptTokens).required(),
                  f.key("output_tokens", Shapes.LONG_INDEX, AnswerSize::outputTokens).required(),
                  f.key("is_cut", Shapes.BOOLEAN, AnswerSize::isCut).required()))
          .named("AnswerSize");
}
