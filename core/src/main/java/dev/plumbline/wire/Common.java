package dev.plumbline.wire;

import dev.plumbline.config.EngineSettings;
import dev.plumbline.config.Shaping;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.dispatch.RuleNeeds;
import dev.plumbline.lock.ColumnGraph;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.saved.Segment;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import java.util.List;
import java.util.function.Function;

/** The shapes that several messages have. */
final class Common {
  static final Shape<List<AbsolutePath>> PATHS = Shapes.list(AbsolutePath.SHAPE);
  static final Shape<List<Segment>> SEGMENTS = Shapes.list(Segment.SHAPE);
  static final Shape<List<Long>> RECORDS = Shapes.list(Shapes.LONG_INDEX);
  static final Shape<List<HostedProvider>> PROVIDERS =
      Shapes.list(HostedProvider.SHAPE.named("Provider"));
  static final Shape<EngineSettings> SETTINGS = EngineSettings.EFFECTIVE.named("EngineSettings");

  static final Shape<List<RuleNeeds>> RULE_NEEDS = Shapes.list(RuleNeeds.SHAPE.named("RuleNeeds"));
  static final Shape<Shaping> SHAPING = Shaping.SHAPE.named("Shaping");
  static final Shape<ColumnGraph> GRAPH = ColumnGraph.SHAPE.named("ColumnGraph");

  /** The diagnostics that the worker may name. */
  static final Shape<Code> CODE =
      Shapes.choice(
              new Code[] {
                Code.EMBEDDING_MODEL,
                Code.FUNCTION_FAILS,
                Code.NEVER_EQUAL,
                Code.PROMPT_ORDER,
                Code.REASONING_IN_ANSWER,
                Code.RECIPE_ARGUMENT,
                Code.RECIPE_FAILED,
                Code.REQUIREMENT_UNMET,
                Code.SHARD_BATCHES,
                Code.SHARD_COLUMN,
                Code.SHARD_GLOBAL_STEP,
                Code.SINGLE_BRACES,
                Code.SKIP_ALWAYS,
                Code.SYSTEM_ROLE,
                Code.TEXT_AS_NUMBER
              })
          .named("Code");

  private Common() {}

  /** One kind of message, which has {@code tag} under {@code key}. */
  static <T, V extends T> Variant<T, V> kind(
      String key, String tag, Class<V> type, Function<Fields<V>, V> fields) {
    Shape<V> shape =
        Shapes.object(f -> {
          f.constant(key, Shapes.word(tag), "");
          return fields.apply(f);
        });
    return Variant.of(type, shape.named(tag + "_" + key), tag);
  }
}
