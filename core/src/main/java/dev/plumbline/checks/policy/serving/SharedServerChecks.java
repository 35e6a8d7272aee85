package dev.plumbline.checks.policy.serving;

import dev.plumbline.config.Deployment;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Aliases that share a deployment's servers, or that could. */
public final class SharedServerChecks {
  private SharedServerChecks() {}

  public static void check(Intent intent, Findings findings) {
    for (Located<Deployment> deployment : intent.allDeployments()) {
      for (Located<String> alias : deployment.items("also_serves", Deployment::alsoServes)) {
        concurrency(intent, deployment, alias, findings);
        if (intent.builder() != null) {
          generationType(intent.builder(), deployment, alias, findings);
        }
      }
    }
  }

  /** Only with pins, since data-designer-slurm has no {@code also_serves}. */
  public static void copies(Intent intent, Findings findings) {
    Builder builder = intent.builder();
    if (builder == null || findings.hasErrors()) {
      return;
    }
    Map<List<Object>, Located<Deployment>> first = new HashMap<>();
    for (Located<Deployment> located : intent.deployments()) {
      Deployment each = located.value();
      Located<Deployment> earlier =
          first.putIfAbsent(
              List.of(
                  intent.modelKey(each),
                  each.nameInRequests(),
                  each.server(),
                  builder.generationType(each.modelAlias())),
              located);
      if (earlier != null) {
        findings
            .report(
                Code.SAME_MODEL,
                located.at("model_alias"),
                "`{}` loads the same model as `{}` again, and their servers cannot share the work",
                each.modelAlias(),
                earlier.value().modelAlias())
            .showing(earlier.at("model_alias"), "this is the other deployment")
            .help(
                "remove this deployment, and give the other `also_serves: [{}]`; each alias keeps its own parameters",
                each.modelAlias());
      }
    }
  }

  private static void concurrency(
      Intent intent, Located<Deployment> deployment, Located<String> alias, Findings findings) {
    String lead = deployment.value().modelAlias();
    if (!alias.value().equals(lead)
        && intent.invocation().value().concurrency().listed().containsKey(alias.value())) {
      findings
          .report(
              Code.ALSO_SERVES,
              intent.invocation().at("model_concurrency", alias.value()),
              "`{}` shares the servers of `{}`, and so has no concurrency of its own",
              alias.value(),
              lead)
          .atKey()
          .beside(alias.place(), "it is listed here")
          .given(deployment.at("model_alias"))
          .help("remove it: the setting for `{}` holds for both together", lead);
    }
  }

  private static void generationType(
      Builder builder, Located<Deployment> deployment, Located<String> alias, Findings findings) {
    String lead = deployment.value().modelAlias();
    if (!builder.generationType(alias.value()).equals(builder.generationType(lead))) {
      findings
          .report(
              Code.ALSO_SERVES,
              alias.place(),
              "`{}` is used for `{}` and `{}` for `{}`, and a server does only one of these",
              alias.value(),
              builder.generationType(alias.value()),
              lead,
              builder.generationType(lead))
          .given(deployment.at("model_alias"), builder.models(), builder.columns())
          .help(
              "give `{}` a deployment of its own, in the same `pool` if they are to share GPUs",
              alias.value());
    }
  }
}
