package dev.plumbline.checks;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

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

  static Stream<Place> llamaCppSeeds(Located<Deployment> deployment) {
    return Stream.of("--seed", "-s")
        .filter(_ -> deployment.value().server().type() == ServerType.LLAMA_CPP)
        .flatMap(flag -> ExtraArguments.valueOf(flag, deployment).stream())
        .filter(seed -> !seed.value().equals("-1"))
        .map(Located::place);
  }

  private static void server(Located<Deployment> deployment, Findings findings) {
    Server server = deployment.value().server();
    List<String> words = new ArrayList<>(requireNonNullElse(server.command(), List.of()));
    if (server.type() == ServerType.LLAMA_CPP) {
      llamaCppSeeds(deployment)
          .forEach(seed ->
              findings
                  .report(
                      Code.ANSWERS_REPEAT,
                      seed,
                      "llama.cpp starts every request from this seed, so the same prompt always gets the same answer")
                  .help("remove it, unless no two records have the same prompt"));
    } else if (server.type() == ServerType.COMMAND
        && words.stream().noneMatch(word -> word.contains("{seed}"))) {
      words.addAll(server.extraArgs());
      if (words.stream()
          .anyMatch(word -> Server.flagOf(word).equals("--seed") || word.matches("(.*/)?vllm"))) {
        findings
            .report(
                Code.ANSWERS_REPEAT,
                deployment.at("server", "command"),
                "every server starts with the same random seed, so shards and replicas repeat each other's answers")
            .given(deployment.at("server", "extra_args"))
            .help("pass `--seed, \"{seed}\"` in the command, which gives each server its own");
      }
    }
  }
}
