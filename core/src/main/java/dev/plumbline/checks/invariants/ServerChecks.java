package dev.plumbline.checks.invariants;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.ImageReference;
import dev.plumbline.config.Profile;
import dev.plumbline.config.Server;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.servers.ExtraArguments;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Characters;
import dev.plumbline.text.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** What each deployment's server needs, whatever its type. */
public final class ServerChecks {
  private static final Pattern HUB_NAME =
      Pattern.compile("[\\w.-]++(?:/[\\w.-]++)?(?::[\\w.-]++)?");
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{[a-z_]++\\}");
  private static final List<String> PLACEHOLDERS =
      List.of("{model}", "{name}", "{host}", "{port}", "{seed}");

  private ServerChecks() {}

  public static void check(Intent intent, Findings findings) {
    for (Located<Deployment> deployment : intent.deployments()) {
      Located<Server> server = deployment.part("server", Deployment::server);
      model(deployment, findings);
      image(server, intent.profile(), findings);
      command(server, findings);
      features(deployment, findings);
      arguments(deployment, findings);
    }
  }

  private static void model(Located<Deployment> located, Findings findings) {
    Deployment deployment = located.value();
    char first = deployment.model().text().charAt(0);
    if (deployment.model().path().isEmpty() && "-.~".indexOf(first) >= 0) {
      findings
          .report(
              Code.MODEL_FORM,
              located.at("model"),
              "a `model` that starts with `{}` is neither a Hub name nor a usable path",
              first)
          .help("write a Hub name such as `organisation/model`, or the whole path from `/`");
    }
    if (deployment.model().path().isEmpty()
        && ServerKind.of(deployment.server()).modelForm() != ServerKind.ModelForm.ANY
        && !HUB_NAME.matcher(deployment.model().text()).matches()) {
      findings
          .report(
              Code.MODEL_NAME,
              located.at("model"),
              "this is taken as a name on the Hub, but does not look like one")
          .given(located.at("server", "type"))
          .help(
              "write `organisation/model` with any `revision` as a key of its own, or start a path with `/` or `./`");
    }
    ExtraArguments.valueOf("--revision", located)
        .filter(_ -> deployment.revision() != null)
        .ifPresent(argument ->
            findings
                .report(Code.SERVER_OPTION, argument.place(), "the revision is given twice")
                .beside(located.at("revision"), "it is also given here")
                .help("remove the `--revision` argument"));
    if (deployment.servedModelName() != null && deployment.servedModelName().startsWith("-")) {
      findings
          .report(
              Code.MODEL_FORM,
              located.at("served_model_name"),
              "the server would read a name that starts with `-` as an option")
          .help("start it with a letter or digit");
    }
    if (deployment.revision() != null && deployment.model().path().isPresent()) {
      findings
          .report(
              Code.REVISION_LOCAL,
              located.at("revision"),
              "`revision` applies only to a model on the Hub")
          .beside(located.at("model"), "this one is a path")
          .help("remove it: a local model is pinned by its content");
    }
  }

  private static void image(Located<Server> server, Located<Profile> profile, Findings findings) {
    ImageReference image = server.value().image();
    Place runtime = profile.at("container_runtime");
    if (image == null && profile.value().usesContainers()) {
      findings
          .report(Code.MISSING_KEY, server.at("image"), "`server` has no `image`")
          .given(runtime)
          .help(
              "add `image: {name: NAME}`, or set `container_runtime: none` in the profile to use PATH");
    } else if (image != null && !profile.value().usesContainers()) {
      findings
          .report(
              Code.IMAGE_RUNTIME,
              server.at("image"),
              "the server has an `image`, but the profile uses no containers")
          .beside(runtime, "servers come from PATH")
          .help("remove `image`, or pass a cluster's profile with `--profile-file`");
    } else if (image != null && (image.name() == null) == (image.path() == null)) {
      findings
          .report(
              Code.IMAGE_ONE_OF,
              server.at("image"),
              "`image` has {}",
              image.name() == null ? "neither `name` nor `path`" : "both `name` and `path`")
          .given(server.at("image"))
          .help("give one: the `name` of a registered image, or the `path` of its file");
    } else if (image != null && image.path() != null) {
      imageFormat(new Located<>(image.path(), server.at("image", "path")), profile, findings);
    }
  }

  static void imageFormat(Located<AbsolutePath> file, Located<Profile> profile, Findings findings) {
    if (ImageReference.isSif(file.value().text())
        && profile.value().runtime() == Profile.ContainerRuntime.ENROOT) {
      findings
          .report(Code.IMAGE_RUNTIME, file.place(), "Enroot cannot run a `.sif` image")
          .beside(profile.at("container_runtime"), "the profile chooses Enroot")
          .help("use a `.sqsh` image, or set `container_runtime: apptainer` in the profile");
    }
  }

  private static void command(Located<Server> server, Findings findings) {
    List<String> command = server.value().command();
    Place place = server.at("command");
    ServerKind kind = ServerKind.of(server.value());
    if (!kind.runsOwnCommand()) {
      if (command != null) {
        findings
            .report(
                Code.SERVER_COMMAND,
                place,
                "`command` is not used by a server of type `{}`",
                kind.type())
            .beside(server.at("type"), "the type is set here")
            .help("write `type: command`, or move the options to `extra_args`");
      }
      return;
    }
    if (command == null || command.isEmpty()) {
      findings
          .report(Code.SERVER_COMMAND, place, "a server of type `command` has no `command`")
          .help("add one, as in `command: [my-server, \"{model}\", --port, \"{port}\"]`");
      return;
    }
    String program = command.getFirst();
    if (program.startsWith("/")
        ? !AbsolutePath.FORMAT.accepts(program)
        : program.contains("/") || !Format.WORD.accepts(program)) {
      findings
          .report(
              Code.SERVER_COMMAND,
              place.at(0),
              "the first item must be one program: a bare name or an absolute path")
          .help("no shell runs the command, so give each argument an item of its own");
      return;
    }
    placeholders(Located.each(command, place), findings);
    if (command.stream().noneMatch(item -> item.contains("{port}")) && findings.isValid(place)) {
      findings
          .report(
              Code.SERVER_COMMAND,
              place,
              "the command has no `{port}`, so the server cannot know where to listen")
          .help("pass it as the server expects, as in `--port, \"{port}\"`");
    }
  }

  private static void placeholders(List<Located<String>> command, Findings findings) {
    for (Located<String> item : command) {
      PLACEHOLDER
          .matcher(item.value())
          .results()
          .map(MatchResult::group)
          .filter(placeholder -> !PLACEHOLDERS.contains(placeholder))
          .findFirst()
          .ifPresent(unknown ->
              findings
                  .report(Code.SERVER_COMMAND, item.place(), "`{}` is not a placeholder", unknown)
                  .help("{}", Spelling.suggest(unknown, PLACEHOLDERS, "use")));
    }
  }

  private static void features(Located<Deployment> deployment, Findings findings) {
    Server server = deployment.value().server();
    ServerKind kind = ServerKind.of(server);
    List<Place> unsupported = new ArrayList<>();
    if (server.enableExpertParallel() && !kind.supports(ServerKind.Feature.EXPERT_PARALLEL)) {
      unsupported.add(deployment.at("server", "enable_expert_parallel"));
    }
    if (server.ioProcessorPlugin() != null
        && !kind.supports(ServerKind.Feature.IO_PROCESSOR_PLUGIN)) {
      unsupported.add(deployment.at("server", "io_processor_plugin"));
    }
    if (deployment.value().topology().nodesPerReplica() > 1
        && !kind.supports(ServerKind.Feature.REPLICA_ON_SEVERAL_NODES)) {
      unsupported.add(deployment.at("topology", "nodes_per_replica"));
    }
    for (Place option : unsupported) {
      findings
          .report(Code.SERVER_OPTION, option, "{} works only with vLLM", option.name())
          .beside(deployment.at("server", "type"), "this server is of type `{}`", kind.type())
          .help("remove it, or use `type: vllm`");
    }
  }

  /** A type without forbidden options checks its arguments as policy, in its own rules. */
  private static void arguments(Located<Deployment> deployment, Findings findings) {
    ServerKind kind = ServerKind.of(deployment.value().server());
    if (kind.forbiddenOptions().isEmpty()) {
      return;
    }
    for (Located<String> item : ExtraArguments.of(deployment)) {
      String flag = Server.flagOf(item.value());
      if (flag.startsWith("-") && !flag.equals(Characters.firstWord(flag))) {
        findings
            .report(
                Code.SERVER_OPTION,
                item.place(),
                "{} would read all of this item as the name of one option",
                kind.name())
            .help("give each option and each value an item of its own");
      } else if (kind.forbiddenOptions().contains(flag)) {
        findings
            .report(
                Code.SERVER_OPTION,
                item.place(),
                "`{}` comes from the plan, and cannot be an extra argument",
                flag)
            .help(
                "remove it: `model` and `served_model_name` choose the model, and the job chooses address and key");
      }
    }
  }
}
