package dev.plumbline.wire;

import dev.plumbline.config.Keep;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rules of {@code keep}, as a worker judges them. */
public record Rules(List<Condition> where, List<Exclusion> notIn, List<String> unique) {
  static final Shape<Rules> SHAPE =
      Shapes.<Rules>object(f ->
              new Rules(
                  f.key("where", Shapes.list(Condition.SHAPE.named("Condition")), Rules::where)
                      .required(),
                  f.key("not_in", Shapes.list(Exclusion.SHAPE.named("Exclusion")), Rules::notIn)
                      .required(),
                  f.key("unique", Shapes.STRINGS, Rules::unique).required()))
          .named("Rules");

  /** One item of {@code where}. */
  public record Condition(String name, String template) {
    private static final Shape<Condition> SHAPE =
        Shapes.object(f ->
            new Condition(
                f.key("name", Format.STRING, Condition::name).required(),
                f.key("template", Format.STRING, Condition::template).required()));
  }

  /**
   * One item of {@code not_in}. {@code path} is null if the file cannot be read on this machine.
   */
  public record Exclusion(
      String name, String column, @Nullable AbsolutePath path, @Nullable String field) {
    private static final Shape<Exclusion> SHAPE =
        Shapes.object(f ->
            new Exclusion(
                f.key("name", Format.STRING, Exclusion::name).required(),
                f.key("column", Format.STRING, Exclusion::column).required(),
                f.key("path", AbsolutePath.SHAPE, Exclusion::path).orNull(),
                f.key("field", Format.STRING, Exclusion::field).orNull()));
  }

  public static Rules of(ResolvedPlan plan) {
    return of(plan.keep(), plan::pathOf);
  }

  public static Rules of(Keep keep, Function<Keep.NotIn, @Nullable AbsolutePath> locate) {
    return new Rules(
        IntStream.range(0, keep.where().size())
            .mapToObj(i -> new Condition(keep.whereRules().get(i).name(), keep.where().get(i)))
            .toList(),
        IntStream.range(0, keep.notIn().size())
            .mapToObj(i -> {
              Keep.NotIn rule = keep.notIn().get(i);
              return new Exclusion(
                  keep.notInRules().get(i).name(), rule.column(), locate.apply(rule), rule.field());
            })
            .toList(),
        keep.unique().stream().map(Keep.Unique::column).toList());
  }
}
