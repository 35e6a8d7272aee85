package dev.plumbline.resolve;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.McpProvider;
import dev.plumbline.config.Model;
import dev.plumbline.config.Mount;
import dev.plumbline.config.Profile;
import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what a run's arguments, commands and samplers name. */
public final class Mentions {
  /** The options of vLLM and llama.cpp that name something to read. */
  private static final Set<String> INPUT_OPTIONS =
      Set.of(
          "--chat-template",
          "--chat-template-file",
          "--control-vector",
          "--generation-config",
          "--grammar-file",
          "--hf-config-path",
          "--json-schema-file",
          "--lora",
          "--mmproj",
          "--model-draft",
          "--tokenizer",
          "-md");

  /** These take a name on the Hub, or a plain word, for all that does not start like a path. */
  private static final Set<String> OPTIONS_WITH_NAMES =
      Set.of("--generation-config", "--hf-config-path", "--tokenizer");

  private static final Pattern CODE =
      Pattern.compile(".*\\.(?:py|pyz|[cm]?js|ts|sh|rb|pl|jar|jinja2?|j2|gbnf|gguf|safetensors)");
  private static final Pattern OPTION_WITH_VALUE = Pattern.compile("(-[\\w.-]++)=(.*)");
  private static final Pattern NO_PATH = Pattern.compile("[-@].*|.*(?:\\{|://).*");
  private static final Pattern NEEDLESS_PARTS = Pattern.compile("(?<=.)/\\.?(?=/|$)");

  private final Intent intent;
  private final List<Mention> found = new ArrayList<>();

  private Mentions(Intent intent) {
    this.intent = intent;
  }

  public static List<Mention> of(Intent intent) {
    Mentions mentions = new Mentions(intent);
    intent.deployments().forEach(mentions::inServer);
    intent.invocation().items("mcp_providers", Invocation::mcpProviders).forEach(mentions::inTools);
    if (intent.builder() != null) {
      intent.builder().columns().items().forEach(mentions::inSampler);
    }
    return mentions.found;
  }

  private void inServer(Located<Deployment> deployment) {
    Server server = deployment.value().server();
    Profile profile = intent.profile().value();
    List<Mount> mounts = profile.usesContainers() ? profile.containerMounts() : null;
    List<Place> command = deployment.at("server", "command").items();
    if (mounts == null && server.programName().isPresent()) {
      found.add(
          new Mention.Program(
              command.isEmpty() ? deployment.at("server", "type") : command.getFirst(),
              server.programName().get(),
              true));
    } else if (!command.isEmpty() && command.getFirst().spelling().contains("/")) {
      path(command.getFirst(), command.getFirst().spelling(), Mention.Use.LIKELY_INPUT, mounts);
    }
    inArguments(command.stream().skip(1).toList(), INPUT_OPTIONS, mounts);
    inArguments(deployment.at("server", "extra_args").items(), INPUT_OPTIONS, mounts);
    if (server.type() == ServerType.VLLM) {
      onHub(deployment);
    }
  }

  private void onHub(Located<Deployment> deployment) {
    Model model = deployment.value().model();
    Located<String> tokenizer =
        option(deployment, "--tokenizer")
            .filter(name -> !name.value().equals(model.text()))
            .orElse(null);
    // Without a revision of its own, vLLM would look for the model's commit in the tokenizer's
    // repository.
    if (tokenizer != null && !tokenizer.value().isEmpty() && !startsLikePath(tokenizer.value())) {
      found.add(
          new Mention.OnHub(
              tokenizer.place(),
              tokenizer.value(),
              "--tokenizer-revision",
              option(deployment, "--tokenizer-revision").orElse(null)));
    }
    if (model.path().isEmpty()) {
      for (String flag :
          tokenizer == null
              ? List.of("--tokenizer-revision", "--code-revision")
              : List.of("--code-revision")) {
        option(deployment, flag)
            .filter(revision -> !revision.value().isEmpty())
            .ifPresent(revision ->
                found.add(new Mention.OnHub(revision.place(), model.text(), flag, revision)));
      }
    }
  }

  private static Optional<Located<String>> option(Located<Deployment> deployment, String flag) {
    return deployment
        .value()
        .server()
        .option(flag)
        .map(option ->
            new Located<>(option.value(), deployment.at("server", "extra_args").at(option.item())));
  }

  /** As with a deployment's model, anything else may be a name on the Hub. */
  public static boolean startsLikePath(String text) {
    return text.startsWith("/") || (text + "/").startsWith("./") || (text + "/").startsWith("../");
  }

  private void inTools(Located<McpProvider> provider) {
    if (provider.value() instanceof McpProvider.Stdio stdio) {
      if (stdio.command().contains("/")) {
        path(provider.at("command"), stdio.command(), Mention.Use.INPUT, null);
      } else {
        found.add(new Mention.Program(provider.at("command"), stdio.command(), false));
      }
      inArguments(provider.at("args").items(), Set.of(), null);
    }
  }

  private void inArguments(
      List<Place> items, Set<String> inputOptions, @Nullable List<Mount> mounts) {
    for (int i = 0; i < items.size(); i++) {
      Matcher joined = OPTION_WITH_VALUE.matcher(items.get(i).spelling());
      boolean isJoined = joined.matches();
      String value = isJoined ? joined.group(2) : items.get(i).spelling();
      String flag =
          (isJoined ? joined.group(1) : i > 0 ? items.get(i - 1).spelling() : "").replace('_', '-');
      boolean isCode = CODE.matcher(value).matches();
      boolean startsLikePath = startsLikePath(value);
      if (inputOptions.contains(flag)
          && (startsLikePath
              || (!OPTIONS_WITH_NAMES.contains(flag) && value.matches(".*[./].*")))) {
        path(items.get(i), value, Mention.Use.INPUT, mounts);
      } else if (isCode && (startsLikePath || !value.contains(" "))) {
        path(items.get(i), value, Mention.Use.LIKELY_INPUT, mounts);
      } else if (startsLikePath || value.matches("[\\w./-]+\\.\\p{Alpha}\\w{1,6}")) {
        path(items.get(i), value, Mention.Use.UNKNOWN, mounts);
      }
    }
  }

  /** {@code mounts} is null for a program that runs on the node itself. */
  private void path(Place place, String written, Mention.Use use, @Nullable List<Mount> mounts) {
    String plain = NEEDLESS_PARTS.matcher(written).replaceAll("");
    Optional<AbsolutePath> resolved =
        plain.equals(".")
            ? intent.sourceRoot().value()
            : Optional.of(plain)
                .filter(
                    text -> !NO_PATH.matcher(text).matches() && AuthoredPath.FORMAT.accepts(text))
                .flatMap(text -> intent.resolve(new AuthoredPath(text)));
    resolved.ifPresent(path -> {
      if (mounts == null) {
        found.add(new Mention.OnDisk(place, written, path, path, use));
      } else {
        Optional<AbsolutePath> onNode =
            written.startsWith("/") ? asContainersPath(path, mounts) : Optional.empty();
        found.add(
            new Mention.OnDisk(
                place,
                written,
                onNode.orElse(path),
                onNode.isPresent() ? path : Mount.inside(mounts, path).orElse(null),
                use));
      }
    });
  }

  /**
   * Where the node has a path that is written as the container sees it. A path that can be read
   * both ways belongs to the mount that shares most of it.
   */
  private static Optional<AbsolutePath> asContainersPath(AbsolutePath path, List<Mount> mounts) {
    int longestSource =
        mounts.stream()
            .map(Mount::source)
            .filter(path::isAtOrBelow)
            .mapToInt(source -> source.text().length())
            .max()
            .orElse(0);
    return Mount.inside(
        mounts.stream()
            .filter(mount -> mount.target().text().length() >= longestSource)
            .map(mount -> new Mount(mount.target(), mount.source(), mount.readOnly()))
            .toList(),
        path);
  }

  private void inSampler(Place column) {
    String locale = requireNonNullElse(column.at("params", "locale").string(), "en_US");
    if ("person".equals(column.at("sampler_type").string())) {
      Stream.concat(Stream.of(locale), conditionalLocales(column))
          .distinct()
          .filter(each -> each.matches("\\w{1,40}"))
          .forEach(each ->
              found.add(
                  new Mention.Asset(
                      column.at("sampler_type"),
                      intent.managedAssets().resolve("datasets/" + each + ".parquet"))));
    }
  }

  private static Stream<String> conditionalLocales(Place column) {
    return column.at("conditional_params").node() instanceof Node.Mapping conditions
        ? conditions.entries().stream()
            .map(entry -> requireNonNullElse(entry.value().string("locale"), "en_US"))
        : Stream.empty();
  }
}
