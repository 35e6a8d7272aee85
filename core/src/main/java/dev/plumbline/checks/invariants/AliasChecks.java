package dev.plumbline.checks.invariants;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Deployment;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Repeats;
import dev.plumbline.text.Spelling;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Model aliases tie the builder, the deployments and the concurrency settings together. */
public final class AliasChecks {
  private AliasChecks() {}

  public static void check(Intent intent, Findings findings) {
    Repeats repeats =
        new Repeats(
            Code.ALIAS_UNIQUE,
            "the alias",
            "name it in one deployment only, and raise `resources.nodes` if it needs more replicas",
            findings);
    for (Located<Deployment> deployment : intent.allDeployments()) {
      if (!Format.TEXT.accepts(deployment.value().modelAlias())) {
        findings
            .report(
                Code.ALIAS_TEXT,
                deployment.at("model_alias"),
                "`model_alias` is empty or has a control character")
            .help("use a plain name such as `writer`, here and in the builder");
      }
      aliasesOf(deployment).forEach(alias -> repeats.see(alias.value(), alias.place()));
    }
    if (intent.aliases() == null) {
      return;
    }
    Declared declared =
        new Declared(
            new LinkedHashSet<>(intent.aliases().value()), intent.aliases().place(), findings);
    for (Located<Deployment> deployment : intent.allDeployments()) {
      aliasesOf(deployment)
          .forEach(alias -> declared.require(Code.ALIAS_DECLARED, alias.value(), alias.place()));
    }
    for (String alias : intent.invocation().value().concurrency().listed().keySet()) {
      declared.require(
          Code.CONCURRENCY_ALIAS, alias, intent.invocation().at("model_concurrency", alias));
    }
    Builder builder = intent.builder();
    if (builder != null) {
      for (Place list : List.of(builder.columns(), builder.body().at("profilers"))) {
        for (Place user : list.items()) {

          if (BuilderShape.isReference(user.at("model_alias"), Code.COLUMN_ALIAS, findings)) {
            declared.require(
                Code.COLUMN_ALIAS, user.at("model_alias").spelling(), user.at("model_alias"));
          }
        }
      }
      providers(intent, builder, findings);
    }
  }

  public static List<Located<String>> aliasesOf(Located<Deployment> deployment) {
    return Stream.concat(
            Stream.of(deployment.part("model_alias", Deployment::modelAlias)),
            deployment.items("also_serves", Deployment::alsoServes).stream())
        .toList();
  }

  private static void providers(Intent intent, Builder builder, Findings findings) {
    Map<String, Place> models = builder.modelsByAlias();
    for (String alias : intent.hostedAliases()) {
      Place model = requireNonNull(models.get(alias));
      if (model.at("provider").string() == null) {
        findings
            .report(
                Code.HOSTED_PROVIDER,
                model.at("alias"),
                "`{}` has neither a deployment nor a `provider`",
                alias)
            .given(intent.placesOfAliases())
            .help(
                "add a deployment with this `model_alias`, list it in a deployment's `also_serves`, or name the provider that hosts it");
      }
    }
  }

  private record Declared(Set<String> aliases, Place place, Findings findings) {
    void require(Code code, String alias, Place use) {
      if (aliases.contains(alias) || findings.isFull()) {
        return;
      }
      Findings.Finding finding =
          findings
              .report(code, use, "the builder has no model with the alias `{}`", alias)
              .showing(place, "its models are declared here");
      (code == Code.CONCURRENCY_ALIAS ? finding.atKey() : finding)
          .help(
              "{}",
              aliases.isEmpty()
                  ? "declare it under `model_configs`"
                  : Spelling.suggest(alias, aliases, "declare it, or use"));
    }
  }
}
