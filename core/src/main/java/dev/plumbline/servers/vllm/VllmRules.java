package dev.plumbline.servers.vllm;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.lock.ModelShape;
import dev.plumbline.servers.Arguments;
import dev.plumbline.servers.ExtraArguments;
import dev.plumbline.servers.ServerRules;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import org.jspecify.annotations.Nullable;

/**
 * vLLM's rules in their order, and those that compare its arguments with the builder or the model.
 */
final class VllmRules implements ServerRules {
  @Override
  public void arguments(Located<Deployment> deployment, Requests requests, Findings findings) {
    if (findings.isValid(deployment.at("server", "type"))) {
      VllmArguments.check(ExtraArguments.of(deployment), findings);
      VllmValues.check(deployment, findings);
      requests.tools().ifPresent(tools -> tools(deployment, tools, findings));
      requests.maxTokens().ifPresent(maxTokens -> givenContext(deployment, maxTokens, findings));
    }
    VllmInputs.warnOfUnpinned(deployment, findings);
  }

  @Override
  public void withoutPins(Located<Deployment> deployment, Findings findings) {
    VllmArguments.withoutPins(ExtraArguments.of(deployment), findings);
  }

  @Override
  public void withModel(
      Located<Deployment> deployment,
      Requests requests,
      LockedModel model,
      @Nullable String release,
      Findings findings) {
    VllmMemory memory = VllmMemory.of(deployment.value().server(), release);
    VllmSpelling.check(deployment, memory.minor(), findings);
    if (!memory.overridesConfig()) {
      experts(deployment, model, findings);
      modelContext(deployment, requests, model, findings);
    }
  }

  @Override
  public void withPins(
      Located<Deployment> deployment,
      NodeReplicas replicas,
      @Nullable String release,
      Findings findings) {
    new VllmExtensions(deployment, findings).check(replicas, requireNonNullElse(release, ""));
  }

  /**
   * vLLM answers a request that offers tools with status 400, unless automatic tool choice is on.
   */
  private static void tools(Located<Deployment> deployment, Place tools, Findings findings) {
    if (deployment.value().server().option("--enable-auto-tool-choice").isEmpty()) {
      findings
          .report(
              Code.TOOLS_NOT_ENABLED,
              deployment.at("server", "extra_args"),
              "this server is offered tools, and has no `--enable-auto-tool-choice`")
          .beside(tools, "this column offers them")
          .given(deployment.at("server", "extra_args"))
          .help(
              "add that option, and `--tool-call-parser` with the parser that the model's card names");
    }
  }

  private static void givenContext(
      Located<Deployment> deployment, Located<Long> maxTokens, Findings findings) {
    ExtraArguments.valueOf(VllmServer.CONTEXT, deployment)
        .filter(length ->
            Arguments.tokens(length.value())
                .filter(tokens -> maxTokens.value() >= tokens)
                .isPresent())
        .ifPresent(length ->
            noRoom(maxTokens, length.value(), findings)
                .beside(length.place(), "`--max-model-len` sets the context")
                .given(deployment.at("model_alias"))
                .help(
                    "lower `max_tokens`, or raise `--max-model-len` to hold both prompt and answer"));
  }

  private static void experts(
      Located<Deployment> deployment, LockedModel model, Findings findings) {
    ModelShape shape = model.shape();
    if (deployment.value().server().enableExpertParallel()
        && shape != null
        && shape.experts() == 0) {
      findings
          .report(
              Code.EXPERTS_DENSE,
              deployment.at("server", "enable_expert_parallel"),
              "expert parallelism is on, but the model has no experts")
          .beside(deployment.at("model"), "this model is dense")
          .help("remove `enable_expert_parallel`");
    }
  }

  private static void modelContext(
      Located<Deployment> deployment, Requests requests, LockedModel model, Findings findings) {
    Integer own = model.context();
    if (own == null) {
      return;
    }
    Located<String> asked = ExtraArguments.valueOf(VllmServer.CONTEXT, deployment).orElse(null);
    Server server = deployment.value().server();
    boolean isLengthened =
        server.environment().containsKey("VLLM_ALLOW_LONG_MAX_MODEL_LEN")
            || server.option("--rope-scaling").isPresent();
    if (asked != null && Arguments.tokens(asked.value()).orElse(0L) > own && !isLengthened) {
      findings
          .report(
              model.scalesPositions() ? Code.VLLM_ARG_DOUBTFUL : Code.CONTEXT_ABOVE_MODEL,
              asked.place(),
              "the context of {} tokens is longer than the model's own {}",
              asked.value(),
              own)
          .beside(deployment.at("model"), "this is the model")
          .help(
              "lower it to {}; vLLM refuses more unless rope scaling or `VLLM_ALLOW_LONG_MAX_MODEL_LEN` allows it",
              own);
    }
    requests
        .maxTokens()
        .filter(maxTokens -> asked == null && !model.scalesPositions() && maxTokens.value() >= own)
        .ifPresent(maxTokens ->
            noRoom(maxTokens, own.toString(), findings)
                .beside(deployment.at("model"), "this model's context is no longer than that")
                .given(deployment.at("model_alias"), deployment.at("server", "extra_args"))
                .help("lower `max_tokens`, so that the context holds both prompt and answer"));
  }

  private static Findings.Finding noRoom(
      Located<Long> maxTokens, String context, Findings findings) {
    return findings.report(
        Code.CONTEXT_LENGTH,
        maxTokens.place(),
        "`max_tokens` {} leaves no room for a prompt in a context of {} tokens",
        maxTokens.place().spelling(),
        context);
  }
}
