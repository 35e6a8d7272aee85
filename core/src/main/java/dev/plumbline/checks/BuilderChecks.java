package dev.plumbline.checks;

import dev.plumbline.config.Invocation;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.LazyList;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Spelling;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Mistakes in a builder that Data Designer finds only inside the job, or never. */
final class BuilderChecks {
  private BuilderChecks() {}

  static void check(Intent intent, Findings findings) {
    Builder builder = intent.builder();
    if (builder != null) {
      columns(builder, findings);
      tools(builder, intent.invocation(), findings);
      ColumnCycles.check(builder, findings);
    }
  }

  /** A name as written, also where YAML took it for something other than a string. */
  static String spelling(Place name) {
    return name.node() instanceof Node.Scalar scalar ? scalar.text() : "...";
  }

  private static void columns(Builder builder, Findings findings) {
    Place columns = builder.columns();
    boolean isList = columns.node() instanceof Node.Sequence;
    if (!isList || (columns.items().isEmpty() && !builder.seed().isSet())) {
      findings
          .report(
              Code.BUILDER_COLUMNS,
              columns,
              isList
                  ? "the builder has no column and no seed"
                  : "the builder has no `columns` list")
          .help("list at least one column under `columns`");
    }
    Repeats repeats =
        new Repeats(
            Code.COLUMN_DUPLICATE,
            "the column name",
            "rename one: Data Designer would silently keep only the last",
            findings);
    for (Place column : columns.items()) {
      String name = column.at("name").string();
      if (name != null) {
        repeats.see(name, column.at("name"));
      }
    }
  }

  private static void tools(Builder builder, Located<Invocation> invocation, Findings findings) {
    Place configs = builder.body().at("tool_configs");
    Set<String> aliases = Builder.byName(configs, "tool_alias").keySet();
    for (Place column : builder.columns().items()) {
      Place alias = column.at("tool_alias");
      if (alias.isSet() && !aliases.contains(spelling(alias)) && !findings.isFull()) {
        findings
            .report(
                Code.TOOL_REFERENCE, alias, "no tool config has the alias `{}`", spelling(alias))
            .help(
                "{}",
                aliases.isEmpty()
                    ? "add one under `tool_configs`"
                    : Spelling.suggest(spelling(alias), aliases, "use"));
      }
    }
    Set<String> providers = new LinkedHashSet<>();
    invocation.value().mcpProviders().forEach(provider -> providers.add(provider.name().text()));
    Place list = invocation.at("mcp_providers");
    List<Place> names =
        new LazyList<>(Math.max(1, list.items().size()), i -> list.at(i).at("name"));
    for (Place config : configs.items()) {
      for (Place provider : config.at("providers").items()) {
        if (!providers.contains(spelling(provider)) && !findings.isFull()) {
          findings
              .report(
                  Code.TOOL_REFERENCE,
                  provider,
                  "the run has no MCP provider named `{}`",
                  spelling(provider))
              .showing(list, "its providers are listed here")
              .given(names)
              .help(
                  "{}",
                  providers.isEmpty()
                      ? "add it under `invocation.mcp_providers`"
                      : Spelling.suggest(spelling(provider), providers, "use"));
        }
      }
    }
  }
}
