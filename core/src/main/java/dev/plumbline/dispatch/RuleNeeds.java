package dev.plumbline.dispatch;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;

/**
 * What one rule of {@code keep} rests on, by the column graph.
 *
 * @param columns those that ask a model, and must be made before the rule can be judged
 * @param remade the columns that another try makes again. Empty if it would change nothing but a
 *     judge
 */
public record RuleNeeds(String rule, List<String> columns, List<String> remade) {
  public static final Shape<RuleNeeds> SHAPE =
      Shapes.object(f ->
          new RuleNeeds(
              f.key("rule", Format.STRING, RuleNeeds::rule).required(),
              f.key("columns", Shapes.STRINGS, RuleNeeds::columns).required(),
              f.key("remade", Shapes.STRINGS, RuleNeeds::remade).required()));
}
