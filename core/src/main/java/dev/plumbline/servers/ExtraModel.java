package dev.plumbline.servers;

import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.parse.JsonReader;
import dev.plumbline.parse.Malformed;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Weights that a vLLM argument names besides the deployment's model: a draft model, or a LoRA
 * adapter.
 *
 * @param item the position of the argument that names it
 * @param source a path, or a name on the Hub
 * @param adapter the model name under which requests reach an adapter
 */
public record ExtraModel(
    int item, String source, @Nullable String revision, @Nullable String adapter) {
  public static List<ExtraModel> in(Server server) {
    List<String> arguments = server.type() == ServerType.VLLM ? server.extraArgs() : List.of();
    List<ExtraModel> found = new ArrayList<>();
    String option = "";
    for (int item = 0; item < arguments.size(); item++) {
      String value = arguments.get(item);
      if (value.startsWith("--")) {
        option = Server.flagOf(value);
        value = value.substring(Math.min(value.length(), option.length() + 1));
      }
      Node.Mapping json = json(value);
      switch (option) {
        case "--speculative-config" ->
            add(found, item, json.string("model"), json.string("revision"), null);
        case "--speculative-config.model", "--spec-model" ->
            add(
                found,
                item,
                value,
                server
                    .option("--speculative-config.revision")
                    .map(Server.Option::value)
                    .orElse(null),
                null);
        case "--lora-modules" -> {
          String[] pair = value.split("=", 2);
          boolean isPair = json.entries().isEmpty() && pair.length == 2;
          add(
              found,
              item,
              isPair ? pair[1] : json.string("path"),
              null,
              isPair ? pair[0] : json.string("name"));
        }
        case "--default-mm-loras" -> {
          for (Node.Entry modality : json.entries()) {
            add(found, item, json.string(modality.name()), null, null);
          }
        }
        default -> {}
      }
    }
    return found;
  }

  public boolean isOnHub() {
    return !source.startsWith("/") && !source.startsWith(".");
  }

  /** The key of its commit among a lock's pins. */
  public String hubKey() {
    return revision == null ? source : source + "@" + revision;
  }

  /** A word without a slash, such as {@code ngram}, names a method and no weights. */
  private static void add(
      List<ExtraModel> found,
      int item,
      @Nullable String source,
      @Nullable String revision,
      @Nullable String adapter) {
    if (source != null && source.contains("/")) {
      found.add(new ExtraModel(item, source, revision, adapter));
    }
  }

  private static Node.Mapping json(String text) {
    try {
      return text.startsWith("{")
              && JsonReader.read(Source.of("", text).bytes(), Limits.FILE)
                  instanceof Node.Mapping object
          ? object
          : Node.Mapping.EMPTY;
    } catch (Malformed _) {
      return Node.Mapping.EMPTY;
    }
  }
}
