package dev.plumbline.checks.policy.builder;

import dev.plumbline.config.Deployment;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;

/** Warns of random seeds that make a model give the same answer again. */
final class RandomSeedChecks {
  private RandomSeedChecks() {}

  static void check(Intent intent, Findings findings) {
    intent.deployments().forEach(deployment -> server(deployment, findings));
    if (intent.builder() == null) {
      return;
    }
    for (Place model : intent.builder().models().items()) {
      Place seed = model.at("inference_parameters", "extra_body", "seed");
      if (seed.isSet() && !seed.spelling().equals("-1")) {
        findings
            .report(
                Code.ANSWERS_REPEAT,
                seed,
                "every request has this seed, so the same prompt always gets the same answer")
            .help("remove it, unless no two records have the same prompt");
      }
    }
  }

  private static void server(Located<Deployment> deployment, Findings findings) {
    ServerKind kind = ServerKind.of(deployment.value().server());
    for (Place seed : kind.seedsOfEveryRequest(deployment)) {
      findings
          .report(
              Code.ANSWERS_REPEAT,
              seed,
              "{} starts every request from this seed, so the same prompt always gets the same answer",
              kind.name())
          .help("remove it, unless no two records have the same prompt");
    }
    kind.rules().randomSeed(deployment, findings);
  }
}
