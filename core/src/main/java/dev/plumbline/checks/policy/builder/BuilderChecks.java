package dev.plumbline.checks.policy.builder;

import dev.plumbline.checks.invariants.BuilderShape;
import dev.plumbline.config.Invocation;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.LazyList;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Repeats;
import dev.plumbline.text.Spelling;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Mistakes in a builder that Data Designer finds only inside the job, or never. */
public final class BuilderChecks {
  private BuilderChecks() {}

  public static void check(Intent intent, Findings findings) {
    Builder builder = intent.builder();
    if (builder != null) {
      List.of(builder.columns(), builder.body().at("profilers"))
          .forEach(list -> list.items().forEach(user -> misspeltAlias(user, findings)));
      columns(builder, findings);
      tools(builder, intent.invocation(), findings);
      ColumnCycles.check(builder, findings);
    }
  }

  private static void misspeltAlias(Place column, Findings findings) {
    if (column.node() instanceof Node.Mapping keys
        && keys.entry("model_alias") == null
        && column.at("column_type").spelling().startsWith("llm-")) {
      Spelling.closest(
              "model_alias",
              keys.entries().stream()
                  .map(Node.Entry::name)
                  .filter(key -> !key.equals("tool_alias"))
                  .toList())
          .ifPresent(key ->
              findings
                  .report(Code.COLUMN_ALIAS, column.at(key), "this column has no `model_alias`")
                  .atKey()
                  .help("did you mean `model_alias`?"));
    }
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
      if (BuilderShape.isReference(alias, Code.TOOL_REFERENCE, findings)
          && !aliases.contains(alias.spelling())
          && !findings.isFull()) {
        findings
            .report(
                Code.TOOL_REFERENCE, alias, "no tool config has the alias `{}`", alias.spelling())
            .help(
                "{}",
                aliases.isEmpty()
                    ? "add one under `tool_configs`"
                    : Spelling.suggest(alias.spelling(), aliases, "use"));
      }
    }
    Set<String> providers = new LinkedHashSet<>();
    invocation.value().mcpProviders().forEach(provider -> providers.add(provider.name().text()));
    Place list = invocation.at("mcp_providers");
    List<Place> names =
        new LazyList<>(Math.max(1, list.items().size()), i -> list.at(i).at("name"));
    for (Place config : configs.items()) {
      for (Place provider : config.at("providers").items()) {
        if (BuilderShape.isReference(provider, Code.TOOL_REFERENCE, findings)
            && !providers.contains(provider.spelling())
            && !findings.isFull()) {
          findings
              .report(
                  Code.TOOL_REFERENCE,
                  provider,
                  "the run has no MCP provider named `{}`",
                  provider.spelling())
              .showing(list, "its providers are listed here")
              .given(names)
              .help(
                  "{}",
                  providers.isEmpty()
                      ? "add it under `invocation.mcp_providers`"
                      : Spelling.suggest(provider.spelling(), providers, "use"));
        }
      }
    }
  }
}
