package dev.plumbline.servers.vllm;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Model;
import dev.plumbline.config.Server;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Pin;
import dev.plumbline.servers.Arguments;
import dev.plumbline.servers.ExtraArguments;
import dev.plumbline.servers.ExtraModel;
import dev.plumbline.servers.ExtraRepository;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds what vLLM's arguments make it read besides its model. */
final class VllmInputs {
  static final Map<String, ServerKind.FileOption> FILE_OPTIONS =
      VllmOptions.all()
          .flatMap(option ->
              option
                  .trait(VllmOption.Input.class)
                  .map(input -> Map.entry(option.flag(), input.reads()))
                  .stream())
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  private static final String TOKENIZER = "--tokenizer";
  private static final String TOKENIZER_REVISION = "--tokenizer-revision";
  private static final String CODE_REVISION = "--code-revision";
  private static final String CONFIG = "--hf-config-path";

  private VllmInputs() {}

  static List<ExtraModel> models(Server server) {
    List<ExtraModel> found = new ArrayList<>();
    String flag = "";
    for (int item = 0; item < server.extraArgs().size(); item++) {
      String value = server.extraArgs().get(item);
      if (value.startsWith("--")) {
        flag = Server.flagOf(value);
        value = value.substring(Math.min(value.length(), flag.length() + 1));
      }
      VllmOption.Weights form = VllmOptions.get(flag).trait(VllmOption.Weights.class).orElse(null);
      if (form == null) {
        continue;
      }
      Node.Mapping json =
          value.startsWith("{")
              ? VllmText.jsonObject(value).orElse(Node.Mapping.EMPTY)
              : Node.Mapping.EMPTY;
      switch (form) {
        case DRAFT_IN_JSON -> add(found, item, json.string("model"), json.string("revision"), null);
        case DRAFT ->
            add(
                found,
                item,
                value,
                server.value("--speculative-config.revision").orElse(null),
                null);
        case NAMED_ADAPTERS -> {
          String[] pair = value.split("=", 2);
          boolean isPair = json.entries().isEmpty() && pair.length == 2;
          add(
              found,
              item,
              isPair ? pair[1] : json.string("path"),
              null,
              isPair ? pair[0] : json.string("name"));
        }
        case ADAPTERS_BY_MODALITY -> {
          for (Node.Entry modality : json.entries()) {
            add(found, item, json.string(modality.name()), null, null);
          }
        }
      }
    }
    return found;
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

  static List<ExtraRepository> repositories(Deployment deployment) {
    Server server = deployment.server();
    Model model = deployment.model();
    Optional<Server.Option> tokenizer = otherTokenizer(deployment);
    List<ExtraRepository> found = new ArrayList<>();
    // Without a revision of its own, vLLM would look for the model's commit in the tokenizer's
    // repository.
    tokenizer
        .filter(name -> !name.value().isEmpty() && !Arguments.startsLikePath(name.value()))
        .ifPresent(name ->
            found.add(
                new ExtraRepository(
                    name.item(),
                    name.value(),
                    TOKENIZER_REVISION,
                    server.option(TOKENIZER_REVISION).orElse(null))));
    if (model.path().isEmpty()) {
      for (String flag :
          tokenizer.isEmpty()
              ? List.of(TOKENIZER_REVISION, CODE_REVISION)
              : List.of(CODE_REVISION)) {
        server
            .option(flag)
            .filter(revision -> !revision.value().isEmpty())
            .ifPresent(revision ->
                found.add(new ExtraRepository(revision.item(), model.text(), flag, revision)));
      }
    }
    return found;
  }

  /**
   * Offline, vLLM takes the model's folder for its name, and so cannot find a second revision of
   * the same repository.
   */
  static boolean mayNeedHub(Deployment deployment) {
    Server server = deployment.server();
    return server.option(CODE_REVISION).isPresent()
        || (server.option(TOKENIZER_REVISION).isPresent() && otherTokenizer(deployment).isEmpty())
        || configOnHub(deployment).isPresent();
  }

  static void warnOfUnpinned(Located<Deployment> deployment, Findings findings) {
    Model model = deployment.value().model();
    configOnHub(deployment.value())
        .map(option -> ExtraArguments.located(option, deployment))
        .ifPresent(name ->
            findings
                .report(
                    Code.INPUT_UNPINNED,
                    name.place(),
                    "`{}` cannot be pinned: vLLM reads it at the model's revision",
                    name.value())
                .help("download its `config.json` into a folder, and give that path"));
    ExtraArguments.valueOf(CODE_REVISION, deployment)
        .filter(
            revision -> model.path().isPresent() && !Pin.Commit.FORMAT.accepts(revision.value()))
        .ifPresent(revision ->
            findings
                .report(
                    Code.INPUT_UNPINNED,
                    revision.place(),
                    "`{}` cannot be pinned: the model is on disk, so its code's repository is not known",
                    revision.value())
                .help("give a commit"));
  }

  private static Optional<Server.Option> otherTokenizer(Deployment deployment) {
    return deployment
        .server()
        .option(TOKENIZER)
        .filter(name -> !name.value().equals(deployment.model().text()));
  }

  private static Optional<Server.Option> configOnHub(Deployment deployment) {
    return deployment
        .server()
        .option(CONFIG)
        .filter(name ->
            !Arguments.startsLikePath(name.value())
                && !name.value().equals(deployment.model().text()));
  }
}
