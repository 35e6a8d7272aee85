package dev.plumbline.cli;

import dev.plumbline.compiler.draft.StageFile;
import dev.plumbline.config.Benchmark;
import dev.plumbline.config.Catalog;
import dev.plumbline.config.RunConfig;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Lock;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.shape.Schemas;
import dev.plumbline.shape.Strictness;
import dev.plumbline.text.Words;
import java.util.List;
import java.util.function.Supplier;

final class SchemaCommand implements Command {
  static final List<String> KINDS =
      List.of("run", "stages", "profile", "benchmark", "lock", "plan");

  private final Syntax syntax =
      new Syntax("Print a file format's JSON Schema, for editors and other tools.");
  private final Supplier<String> kind =
      syntax.parameter("KIND", Syntax.oneOf(KINDS), "One of " + Words.and(KINDS) + ".");

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    console.print(schema(kind.get()));
    return Exit.HOLDS;
  }

  static Node.Mapping schema(String kind) {
    return switch (kind) {
      case "run" -> Schemas.document("Plumbline run file", RunConfig.SHAPE, Strictness.AUTHORED);
      case "stages" -> StageFile.schema();
      case "profile" ->
          Schemas.document("Plumbline profile file", Catalog.SHAPE, Strictness.AUTHORED);
      case "benchmark" ->
          Schemas.document("Plumbline benchmark file", Benchmark.SHAPE, Strictness.AUTHORED);
      case "lock" -> Schemas.document("Plumbline lock", Lock.SHAPE, Strictness.AUTHORED);
      case "plan" -> Schemas.document("Plumbline plan", ResolvedPlan.SHAPE, Strictness.STORED);
      default -> throw new IllegalArgumentException(kind);
    };
  }
}
