package dev.plumbline.runner.locking;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.ImageReference;
import dev.plumbline.config.Server;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.ImageRegistry;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedImage;
import dev.plumbline.resolve.LockedFacts;
import dev.plumbline.runner.locking.images.Images;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Located;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The facts about the server programs: their images, or else their locations on PATH.
 *
 * @param servers one for each deployment
 */
record ServerProbe(
    List<LockedFacts.Server> servers,
    Map<String, LockedImage> images,
    Map<String, AbsolutePath> executables) {
  static ServerProbe of(ProbeContext context) {
    ServerProbe seen = new ServerProbe(new ArrayList<>(), new TreeMap<>(), new TreeMap<>());
    List<Located<Deployment>> deployments = context.intent().deployments();
    boolean usesContainers = context.profile().usesContainers();
    if (deployments.isEmpty()
        || !Stream.of(context.workspacePlace(), context.intent().profile().at("container_runtime"))
            .allMatch(context.findings()::isValid)
        || !context.canSeeCluster(usesContainers ? "images" : "server programs")) {
      return seen;
    }
    Located<ImageRegistry> registry =
        usesContainers
            ? Images.read(context.host(), context.profile().workspace(), context.findings())
            : null;
    for (Located<Deployment> deployment : deployments) {
      Located<Server> server = deployment.part("server", Deployment::server);
      seen.servers.add(
          registry == null
              ? new LockedFacts.Server(null, seen.program(context, server))
              : new LockedFacts.Server(seen.image(context, server, registry), null));
    }
    return seen;
  }

  private @Nullable Located<LockedImage> image(
      ProbeContext context, Located<Server> server, Located<ImageRegistry> registry) {
    ImageReference reference = server.value().image();
    if (reference == null
        || (reference.name() == null) == (reference.path() == null)
        || !context.findings().isValid(server.at("image"))
        || !context.findings().isValid(registry.place())) {
      return null;
    }
    Optional<Located<LockedImage>> image =
        context.inspect(
            server.at("image", reference.name() != null ? "name" : "path"),
            () -> registered(context, reference, registry));
    image.ifPresent(found -> images.put(reference.key(), found.value()));
    return image.orElse(null);
  }

  private static Located<LockedImage> registered(
      ProbeContext context, ImageReference reference, Located<ImageRegistry> registry)
      throws RunnerException {
    Located<ImageRegistry.Entry> entry =
        registry.items("images", ImageRegistry::images).stream()
            .filter(each -> each.value().isNamedBy(reference))
            .findFirst()
            .orElse(null);
    if (entry == null) {
      if (reference.path() != null && Reads.isMissing(Path.of(reference.key()))) {
        throw RunnerException.unreadable(
            Code.INPUT_MISSING, Path.of(reference.key()), new NoSuchFileException(""));
      }
      throw Images.unknown(reference.key(), registry.value());
    }
    ImageRegistry.Entry image = entry.value();
    if (image.fact("kind").filter("client"::equals).isPresent()) {
      throw RunnerException.of(
              Code.IMAGE_UNKNOWN,
              "`{}` is registered as a client's image, and contains no server",
              image.name())
          .help("`plumb image ls` lists the others");
    }
    context.progress().accept("hashing " + image.path());
    if (!context
        .cache()
        .digest(Path.of(image.path().text()), Code.INPUT_MISSING)
        .equals(image.sha256())) {
      throw RunnerException.of(
              Code.IMAGE_CHANGED, "`{}` has changed since it was registered", image.path())
          .help(
              "if that is meant, run `plumb image add {} --name {} --replace`",
              image.path(),
              image.name());
    }
    return new Located<>(image.locked(entry.place(), context.findings()), entry.place());
  }

  private @Nullable AbsolutePath program(ProbeContext context, Located<Server> located) {
    Server server = located.value();
    ServerKind kind = ServerKind.of(server);
    String name =
        kind.program(server)
            .or(() -> Stream.ofNullable(server.command()).flatMap(List::stream).findFirst())
            .orElse(null);
    if (name == null || server.image() != null || !context.findings().isValid(located.at("type"))) {
      return null;
    }
    Optional<AbsolutePath> found =
        context.inspect(
            kind.runsOwnCommand() ? located.at("command").at(0) : located.at("type"),
            () -> find(context, name));
    found
        .filter(_ -> kind.program(server).isPresent())
        .ifPresent(path -> executables.put(name, path));
    return found.orElse(null);
  }

  static AbsolutePath find(ProbeContext context, String name) throws RunnerException {
    Optional<Path> kept =
        context
            .lockToReuse()
            .map(Lock::executables)
            .map(all -> all.get(name))
            .map(path -> Path.of(path.text()))
            .filter(Reads::isExecutable);
    Path folder =
        Path.of(context.intent().sourceRoot().value().map(AbsolutePath::text).orElse("/"));
    Optional<Path> found =
        name.contains("/")
            ? Optional.of(folder.resolve(name).normalize())
            : kept.or(() -> context.host().which(name));
    return found
        .filter(path -> Reads.isRegularFile(path) && Reads.isExecutable(path))
        .map(Path::toString)
        .filter(AbsolutePath.FORMAT::accepts)
        .map(AbsolutePath::new)
        .orElseThrow(() ->
            name.contains("/")
                ? RunnerException.of(Code.PROGRAM_MISSING, "there is no program at `{}`", name)
                    .help("check the path, and that the file is executable")
                : RunnerException.of(Code.PROGRAM_MISSING, "PATH has no `{}`", name)
                    .help(
                        "install it or activate its environment, or use a profile that has containers"));
  }
}
