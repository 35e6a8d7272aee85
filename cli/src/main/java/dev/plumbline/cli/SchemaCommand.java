package dev.plumbline.cli;

import dev.plumbline.config.Catalog;
import dev.plumbline.config.RunConfig;
import dev.plumbline.lock.Lock;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.shape.Schemas;
import dev.plumbline.shape.Strictness;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Print a file format's JSON Schema, for editors and other tools.")
final class SchemaCommand extends Subcommand {
  /** In lower case, as they are typed. */
  enum Kind {
    run,
    profile,
    lock,
    plan
  }

  @Parameters(paramLabel = "KIND", description = "One of: ${COMPLETION-CANDIDATES}.")
  Kind kind = Kind.run;

  @Override
  Exit run(Console console) {
    console.print(
        switch (kind) {
          case run -> Schemas.document("Plumbline run file", RunConfig.SHAPE, Strictness.AUTHORED);
          case profile ->
              Schemas.document("Plumbline profile file", Catalog.SHAPE, Strictness.AUTHORED);
          case lock -> Schemas.document("Plumbline lock", Lock.SHAPE, Strictness.AUTHORED);
          case plan -> Schemas.document("Plumbline plan", ResolvedPlan.SHAPE, Strictness.STORED);
        });
    return Exit.HOLDS;
  }
}
