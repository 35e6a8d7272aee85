package dev.plumbline.journal;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Counts of model requests, tokens and answers. Health checks are not counted. */
public record Usage(long requests, long promptTokens, long outputTokens, List<Answers> columns) {
  public static final Usage NONE = new Usage(0, 0, 0, List.of());

  /**
   * The answers to one column's requests.
   *
   * @param cut answers that ended at {@code max_tokens} or at the end of the context
   * @param empty answers that ended normally with no text
   * @param repeated answers that the same job had already received
   * @param trimmed answers with fields that the column's schema does not have, which were left out
   */
  public record Answers(
      String column, long answers, long cut, long empty, long repeated, long trimmed) {
    static final Shape<Answers> SHAPE =
        Shapes.object(f ->
            new Answers(
                f.key("column", Format.STRING, Answers::column).required(),
                f.key("answers", Shapes.LONG_INDEX, Answers::answers).required(),
                f.key("cut", Shapes.LONG_INDEX, Answers::cut).required(),
                f.key("empty", Shapes.LONG_INDEX, Answers::empty).required(),
                f.key("repeated", Shapes.LONG_INDEX, Answers::repeated).required(),
                f.key("trimmed", Shapes.LONG_INDEX, Answers::trimmed).omitIf(0L)));

    Answers plus(Answers more) {
      return new Answers(
          column,
          answers + more.answers,
          cut + more.cut,
          empty + more.empty,
          repeated + more.repeated,
          trimmed + more.trimmed);
    }
  }

  public static final Shape<Usage> SHAPE =
      Shapes.object(f ->
          new Usage(
              f.key("requests", Shapes.LONG_INDEX, Usage::requests).required(),
              f.key("prompt_tokens", Shapes.LONG_INDEX, Usage::promptTokens).required(),
              f.key("output_tokens", Shapes.LONG_INDEX, Usage::outputTokens).required(),
              f.key("columns", Shapes.list(Answers.SHAPE), Usage::columns).required()));

  public Usage plus(Usage more) {
    Map<String, Answers> byColumn = new TreeMap<>();
    Stream.concat(columns.stream(), more.columns.stream())
        .forEach(each -> byColumn.merge(each.column, each, Answers::plus));
    return new Usage(
        requests + more.requests,
        promptTokens + more.promptTokens,
        outputTokens + more.outputTokens,
        List.copyOf(byColumn.values()));
  }

  public long cutAnswers() {
    return columns.stream().mapToLong(Answers::cut).sum();
  }
}
