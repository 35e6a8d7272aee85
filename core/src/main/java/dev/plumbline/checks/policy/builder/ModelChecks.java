package dev.plumbline.checks.policy.builder;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.servers.ServedModel;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import java.util.List;

/** Checks the builder's requests against what each served model's own files say. */
public record ModelChecks(ServedModel served, Place parameters, Findings findings) {
  private static final int FEW_TOKENS = 1024;

  public static void check(Intent intent, ObservedEnvironment observed, Findings findings) {
    Builder builder = intent.builder();
    if (builder == null) {
      return;
    }
    builder
        .modelsByAlias()
        .forEach((alias, model) ->
            intent
                .servedModel(alias, observed.models())
                .ifPresent(served ->
                    new ModelChecks(served, model.at("inference_parameters"), findings)
                        .columns(
                            builder.columns().items().stream()
                                .filter(column -> Builder.chatsWith(column, alias))
                                .toList())));
  }

  private void columns(List<Place> columns) {
    if (columns.isEmpty()) {
      return;
    }
    chatTemplate(columns.getFirst());
    samplingDefaults();
    for (Place column : columns) {
      column.at("multi_modal_context").items().forEach(this::modality);
      reasoning(column.at("extract_reasoning_content"));
    }
  }

  private void chatTemplate(Place column) {
    if (served.chatTemplate().filter(String::isBlank).isPresent()
        && !parameters.at("extra_body", "chat_template").isSet()) {
      findings
          .report(
              Code.NO_CHAT_TEMPLATE,
              model(),
              "this model has no chat template, so vLLM refuses every request")
          .beside(column.at("name"), "this column sends chat requests")
          .given(arguments())
          .help("use its instruction-tuned version, or give `extra_args` `--chat-template=./FILE`");
    }
  }

  private void modality(Place context) {
    String modality = requireNonNullElse(context.at("modality").string(), "image");
    if (modality.matches("image|video|audio") && !served.mayTake(modality)) {
      findings
          .report(
              Code.MODEL_MODALITY,
              context,
              "this sends {} to a model that takes none",
              modality.equals("image") ? "images" : modality)
          .beside(model(), "this is the model")
          .given(arguments())
          .help(
              "{}",
              served
                  .textOnlyOption()
                  .map(flag -> "remove the server's `" + flag + "`")
                  .orElse("use a model that does, or remove this from `multi_modal_context`"));
    }
  }

  private void reasoning(Place extracts) {
    if (extracts.node() instanceof Node.Bool bool && bool.value() && !served.separatesReasoning()) {
      findings
          .report(
              Code.NO_REASONING_PARSER,
              extracts,
              "the server has no reasoning parser, so it gives no reasoning to extract")
          .beside(arguments(), "these are its arguments")
          .help(
              "give `extra_args` the `--reasoning-parser` that the model's card names, or remove this key");
    }
  }

  private void samplingDefaults() {
    Decoding decoding = new Decoding(parameters, served);
    if (decoding.greedyInRequest().isEmpty()) {
      decoding
          .greedyByDefault()
          .ifPresent(name ->
              findings
                  .report(
                      Code.MODEL_SAMPLING,
                      model(),
                      "the `{}` in this model's `generation_config.json` makes it always choose the likeliest token",
                      name)
                  .given(arguments(), parameters)
                  .help(
                      "give `extra_args` `{}`, which ignores that file, or set `{}` in the requests",
                      served.argumentToIgnoreDefaults(),
                      name));
    }
    served
        .samplingDefault("max_new_tokens")
        .filter(tokens -> tokens <= FEW_TOKENS && !decoding.inRequest("max_tokens").isSet())
        .ifPresent(tokens ->
            findings
                .report(
                    Code.MODEL_SAMPLING,
                    model(),
                    "this model's `generation_config.json` cuts each answer at {} tokens",
                    tokens.longValue())
                .given(arguments(), parameters)
                .help(
                    "set `max_tokens`, or give `extra_args` `{}`, which ignores that file",
                    served.argumentToIgnoreDefaults()));
  }

  private Place model() {
    return served.deployment().at("model");
  }

  private Place arguments() {
    return served.deployment().at("server", "extra_args");
  }
}
