package dev.plumbline.runner.locking;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.config.Server;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Mention;
import dev.plumbline.resolve.Mentions;
import dev.plumbline.resolve.ServedModel;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.shape.Place;
import dev.plumbline.wire.Validate;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Collects the chat templates that vLLM will use, so that the worker can try them. */
final class ChatTemplates {
  private ChatTemplates() {}

  /** By alias. A model whose template is not at hand is left out. */
  static Map<String, Validate.ChatTemplate> of(
      ProbeContext context, Builder builder, InputProbe inputs) {
    Map<String, Validate.ChatTemplate> all = new TreeMap<>();
    for (String alias : builder.modelsByAlias().keySet()) {
      ServedModel served = ServedModel.of(alias, context.intent(), inputs.models()).orElse(null);
      Optional<String> text =
          served == null
              ? Optional.empty()
              : served.chatTemplate().or(() -> named(context, served));
      if (served != null && text.isPresent()) {
        Node.Mapping arguments =
            served
                        .option("--default-chat-template-kwargs")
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

  /** {@code --chat-template} takes a file, or the template itself. */
  private static Optional<String> named(ProbeContext context, ServedModel served) {
    Server.Option option =
        served.deployment().value().server().option("--chat-template").orElse(null);
    if (option == null || option.value().contains("{")) {
      return Optional.ofNullable(option).map(Server.Option::value);
    }
    Place place = served.deployment().at("server", "extra_args").at(option.item());
    return Mentions.of(context.intent()).stream()
        .filter(each -> each instanceof Mention.OnDisk && each.place().isSame(place))
        .findFirst()
        .flatMap(
            file -> Sources.readRegular(context.host(), Path.of(file.key()), Limits.FILE).value())
        .map(source -> new String(source.bytes(), UTF_8));
  }
}
