package dev.plumbline.runner.locking;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Mention;
import dev.plumbline.resolve.Mentions;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.servers.ServedModel;
import dev.plumbline.shape.Located;
import dev.plumbline.wire.Validate;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Collects the chat templates that the servers will use, so that the worker can try them. */
final class ChatTemplates {
  private ChatTemplates() {}

  /** By alias. A model whose template is not at hand is left out. */
  static Map<String, Validate.ChatTemplate> of(
      ProbeContext context, Builder builder, InputProbe inputs) {
    Map<String, Validate.ChatTemplate> all = new TreeMap<>();
    for (String alias : builder.modelsByAlias().keySet()) {
      ServedModel served = context.intent().servedModel(alias, inputs.models()).orElse(null);
      Optional<String> text =
          served == null
              ? Optional.empty()
              : served.chatTemplate().or(() -> named(context, served));
      if (served != null && text.isPresent()) {
        Node.Mapping arguments =
            served
                        .chatTemplateVariables()
                        .flatMap(json -> Json.parse(json.getBytes(UTF_8)))
                        .orElse(null)
                    instanceof Node.Mapping given
                ? given
                : Node.Mapping.EMPTY;
        all.put(
            alias, new Validate.ChatTemplate(text.get(), served.separatesReasoning(), arguments));
      }
    }
    return all;
  }

  /** The argument is a path, or the template itself. */
  private static Optional<String> named(ProbeContext context, ServedModel served) {
    Located<String> argument = served.chatTemplateArgument().orElse(null);
    if (argument == null || argument.value().contains("{")) {
      return Optional.ofNullable(argument).map(Located::value);
    }
    return Mentions.of(context.intent()).stream()
        .filter(each -> each instanceof Mention.OnDisk && each.place().isSame(argument.place()))
        .findFirst()
        .flatMap(
            file -> Sources.readRegular(context.host(), Path.of(file.key()), Limits.FILE).value())
        .map(source -> new String(source.bytes(), UTF_8));
  }
}
