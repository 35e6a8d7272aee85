package dev.plumbline.stages;

import dev.plumbline.contracts.RunId;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import dev.plumbline.state.RecordFormat;
import java.util.List;
import java.util.function.Function;

/** One entry of a workflow's journal. */
public sealed interface StageEntry {
  Shape<StageEntry> SHAPE =
      Shapes.tagged(
          "kind",
          "restore the file from a copy",
          List.of(
              kind(
                  "start",
                  Start.class,
                  f ->
                      new Start(
                          f.key("stage", Shapes.INDEX, Start::stage).required(),
                          f.key("run_id", RunId.SHAPE, Start::run).required())),
              kind(
                  "refuse",
                  Refuse.class,
                  f -> new Refuse(f.key("reason", Format.STRING, Refuse::reason).required())),
              kind("cancel", Cancel.class, _ -> new Cancel()),
              kind("continue", Continue.class, _ -> new Continue())));

  RecordFormat<StageEntry> FORMAT =
      RecordFormat.of(
          "workflow's journal entry", f -> f.key("decision", SHAPE, entry -> entry).required());

  /**
   * This run exists, and makes the stage from now on. Only after this entry are its jobs submitted.
   */
  record Start(int stage, RunId run) implements StageEntry {}

  /** The next stage cannot be planned or created. */
  record Refuse(String reason) implements StageEntry {}

  /** The user wants no further stage. */
  record Cancel() implements StageEntry {}

  /** The user wants to go on after a failure or a cancel. */
  record Continue() implements StageEntry {}

  private static <V extends StageEntry> Variant<StageEntry, V> kind(
      String tag, Class<V> type, Function<Fields<V>, V> fields) {
    return Variant.of(
        type,
        Shapes.object(f -> {
          f.constant("kind", Shapes.word(tag), "");
          return fields.apply(f);
        }),
        tag);
  }
}
