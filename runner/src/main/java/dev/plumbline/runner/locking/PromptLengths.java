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

/** Holds the longest rehearsed prompt of each column to the context of the server that gets it. */
record PromptLengths(ProbeContext probe, Builder builder, InputProbe inputs) {
  void check(List<Node> prompts) {
    Map<String, Place> columns = Builder.byName(builder.columns(), "name");
    for (Node prompt : prompts) {
      Place column = requireNonNull(columns.get(prompt.string("column")));
      long context = context(column.at("model_alias").spelling()).orElse(Long.MAX_VALUE);
      long own = Json.number(prompt.get("tokens"));
      long answers =
          Json.items(prompt.get("answers")).stream()
              .mapToLong(name -> maxTokens(requireNonNull(columns.get(((Node.Text) name).text()))))
              .sum();
      long room = context - maxTokens(column);
      if (room > 0 && own + answers > room) {
        Node row = prompt.get("seed_row");
        probe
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
                context,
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

  /** Nothing is known of a hosted model, or of a server that is any command. */
  private Optional<Long> context(String alias) {
    return probe.intent().deployments().stream()
        .map(Located::value)
        .filter(each -> each.modelAlias().equals(alias))
        .findFirst()
        .flatMap(deployment ->
            ServerKind.of(deployment.server().type())
                .context(
                    deployment.server(), inputs.models().get(probe.intent().modelKey(deployment))));
  }
}
