package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.runner.system.Json;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Checks the longest rehearsed prompt of each column against the context length of its server. */
record PromptLengths(ProbeContext context, Builder builder, InputProbe inputs) {
  void check(List<Node> prompts) {
    Map<String, Place> columns = Builder.byName(builder.columns(), "name");
    for (Node prompt : prompts) {
      Place column = requireNonNull(columns.get(prompt.string("column")));
      long contextLength =
          contextLength(column.at("model_alias").spelling()).orElse(Long.MAX_VALUE);
      long own = Json.number(prompt.get("tokens"));
      long answers =
          Json.items(prompt.get("answers")).stream()
              .mapToLong(name -> maxTokens(requireNonNull(columns.get(((Node.Text) name).text()))))
              .sum();
      long room = contextLength - maxTokens(column);
      if (room > 0 && own + answers > room) {
        Node row = prompt.get("seed_row");
        context
            .findings()
            .report(
                Code.PROMPT_LENGTH,
                column.at("prompt"),
                "this prompt may have about {} tokens{}, but a context of {} leaves it {}",
                own + answers,
                own <= room
                    ? ", with the longest answers that it quotes"
                    : row instanceof Node.Int number
                        ? ", as with row " + number.text() + " of the seed"
                        : "",
                contextLength,
                room)
            .help(
                "raise the server's context, lower `max_tokens`, or shorten the text: the server refuses what is too long, and such a record is rejected");
      }
    }
  }

  /** 0 where the builder sets none. */
  private long maxTokens(Place column) {
    return builder.maxTokens(column.at("model_alias").spelling()).orElse(0L);
  }

  /**
   * Empty for a hosted model, or for a server that runs an arbitrary command: their context length
   * is unknown.
   */
  private Optional<Long> contextLength(String alias) {
    return context.intent().deployments().stream()
        .map(Located::value)
        .filter(each -> each.modelAlias().equals(alias))
        .findFirst()
        .flatMap(deployment ->
            ServerKind.of(deployment.server().type())
                .context(
                    deployment.server(),
                    inputs.models().get(context.intent().modelKey(deployment))));
  }
}
