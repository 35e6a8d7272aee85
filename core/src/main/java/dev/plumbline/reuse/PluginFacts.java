package dev.plumbline.reuse;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.Map;

/**
 * What a builder's functions and plugins declare. Only their code can tell.
 *
 * @param columns has every column, also the built-in ones
 * @param beforeBatch the processors that change the seed's rows
 * @param afterBatch the processors that change the generated rows before they are saved
 * @param doubts what code may read in a job, by {@code columns/NAME} or {@code processors/NAME}
 */
public record PluginFacts(
    Map<String, Column> columns,
    List<String> beforeBatch,
    List<String> afterBatch,
    Map<String, String> doubts) {
  private static final Shape<List<String>> NAMES = Shapes.list(Format.STRING);
  public static final Shape<PluginFacts> SHAPE =
      Shapes.object(f ->
          new PluginFacts(
              f.key("columns", Shapes.map(Format.STRING, Column.SHAPE), PluginFacts::columns)
                  .required(),
              f.key("before_batch", NAMES, PluginFacts::beforeBatch).required(),
              f.key("after_batch", NAMES, PluginFacts::afterBatch).required(),
              f.key("doubts", Shapes.map(Format.STRING, Format.STRING), PluginFacts::doubts)
                  .required()));

  /** The columns that it waits for, the side-effect columns that it makes, and its models. */
  public record Column(List<String> required, List<String> sideEffects, List<String> aliases) {
    private static final Shape<Column> SHAPE =
        Shapes.object(f ->
            new Column(
                f.key("required", NAMES, Column::required).required(),
                f.key("side_effects", NAMES, Column::sideEffects).required(),
                f.key("aliases", NAMES, Column::aliases).required()));
  }
}
