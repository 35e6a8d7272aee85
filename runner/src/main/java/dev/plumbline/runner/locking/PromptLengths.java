package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Deployment;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.plan.RejectAllowance;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import dev.plumbline.wire.Validate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Checks the longest rehearsed prompt of each column against the context length of its server. */
record PromptLengths(ProbeContext context, Builder builder, InputProbe inputs) {
  /** The tokens that each column's prompt may have, where that is known. */
  Map<String, Long> rooms() {
    Map<String, Long> rooms = new TreeMap<>();
    for (Place column : builder.columns().items()) {
      room(column).ifPresent(room -> rooms.put(column.at("name").spelling(), room));
    }
    return rooms;
  }

  void check(List<Validate.Prompt> prompts) {
    Map<String, Place> columns = Builder.byName(builder.columns(), "name");
    for (Validate.Prompt prompt : prompts) {
      Place column = requireNonNull(columns.get(prompt.column()));
      long answers =
          prompt.answers().stream()
              .mapToLong(name -> maxTokens(requireNonNull(columns.get(name))))
              .sum();
      room(column)
          .filter(room -> prompt.tokens() + answers > room)
          .ifPresent(room -> report(prompt, column, answers, room));
    }
  }

  private void report(Validate.Prompt prompt, Place column, long answers, long room) {
    Intent intent = context.intent();
    long own = prompt.tokens();
    long tried = prompt.tried();
    long over = prompt.over();
    long records = intent.invocation().value().numRecords();
    long allowed = RejectAllowance.of(intent.invocation().value(), records).any();
    boolean failsRun =
        tried > 0
            && (double) prompt.surelyOver() * (double) records > (double) allowed * (double) tried;
    String which = "";
    if (own <= room) {
      which = ", with the longest answers that it quotes";
    } else if (prompt.seedRow() != null) {
      which = ", as with row " + prompt.seedRow() + " of the seed (counted from 0)";
    }
    String howMany =
        over == 0
            ? ""
            : Words.fill("; it is too long for {} of the {} rows that were tried", over, tried);
    Located<Deployment> deployment = deployment(column).orElseThrow();
    Place setting =
        ServerKind.of(deployment.value().server())
            .setting(ServerKind.Setting.CONTEXT, deployment)
            .map(Located::place)
            .orElseGet(Place::nowhere);
    context
        .findings()
        .report(
            failsRun ? Code.PROMPT_TOO_LONG : Code.PROMPT_LENGTH,
            column.at("prompt"),
            "this prompt may have about {} tokens{}, but a context of {} leaves it {}{}",
            own + answers,
            which,
            room + maxTokens(column),
            room,
            howMany)
        .showing(setting, "this sets the context")
        .help(
            "raise the server's context, lower `max_tokens`, or shorten the text: the server refuses what is too long, and {}",
            allowed == 0
                ? "without `max_rejected` one such record fails its shard"
                : "more such records than `max_rejected` allows fail their shard");
  }

  private Optional<Long> room(Place column) {
    return contextLength(column).map(length -> length - maxTokens(column)).filter(room -> room > 0);
  }

  /** 0 where the builder sets none. */
  private long maxTokens(Place column) {
    return builder.maxTokens(column.at("model_alias").spelling()).orElse(0L);
  }

  /**
   * Empty for a hosted model, or for a server that runs an arbitrary command: their context length
   * is unknown.
   */
  private Optional<Long> contextLength(Place column) {
    return deployment(column)
        .map(Located::value)
        .flatMap(deployment ->
            ServerKind.of(deployment.server())
                .context(
                    deployment.server(),
                    inputs.models().get(context.intent().modelKey(deployment))));
  }

  private Optional<Located<Deployment>> deployment(Place column) {
    return context.intent().deployments().stream()
        .filter(each -> each.value().serves(column.at("model_alias").spelling()))
        .findFirst();
  }
}
