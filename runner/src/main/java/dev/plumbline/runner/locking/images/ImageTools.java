package dev.plumbline.runner.locking.images;

import dev.plumbline.config.ImageBuild;
import dev.plumbline.config.Profile;
import dev.plumbline.config.ServerType;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.LockedImage;
import dev.plumbline.platform.Platform;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Slurm;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Enroot or Apptainer. They run in a job if the profile has {@code image_build}, and else here. */
record ImageTools(Host host, Profile profile) {
  private static final Duration DEADLINE = Duration.ofHours(6);
  private static final String DECLARE =
      "or say what it contains with `--server`, `--server-version` and `--executable`";

  /**
   * Prints one line: the server's type, version and path. It starts no server, so it needs no GPU.
   */
  private static final String INSPECTION =
      ServerKind.all()
          .flatMap(kind ->
              kind
                  .imageSearch()
                  .map(search ->
                      "if "
                          + search
                          + "then echo \"found: "
                          + kind.type()
                          + " $version $server\"; exit; fi\n")
                  .stream())
          .collect(Collectors.joining("", "", "echo 'found: command unknown /bin/sh'\n"));

  private static final Pattern FOUND =
      Pattern.compile(
          ServerKind.all()
              .map(kind -> Pattern.quote(kind.type().toString()))
              .collect(Collectors.joining("|", "(?m)^found: (", ") (\\S{1,128}) (/.*)$")));

  /**
   * An unpacked root needs no FUSE. {@code --rc} replaces the image's entry point. A CUDA image
   * would ask for a GPU and its driver.
   */
  private static final String ENROOT_INSPECTION =
      "export ENROOT_DATA_PATH=\"$2\" NVIDIA_VISIBLE_DEVICES=void ENROOT_LOGIN_SHELL=no && enroot create --name image \"$1\" >&2"
          + " && enroot start --env NVIDIA_VISIBLE_DEVICES --rc \"$3\" image;"
          + " status=$?; enroot remove --force image >&2; exit $status";

  String suffix() {
    return isApptainer() ? ".sif" : ".sqsh";
  }

  Path pull(ImageSource.Reference reference, Path scratch) throws RunnerException {
    Path file = scratch.resolve("image" + suffix());
    run(
        isApptainer()
            ? List.of("apptainer", "build", file.toString(), "docker://" + reference.text())
            : List.of("enroot", "import", "--output", file.toString(), reference.forEnroot()),
        "check the reference, and that its registry can be reached");
    return file;
  }

  LockedImage.Serving inspect(Path image, Path scratch) throws RunnerException {
    Path script = scratch.resolve("inspect.sh");
    try {
      Files.writeString(script, INSPECTION);
    } catch (IOException failure) {
      throw RunnerException.unwritable(script, failure);
    }
    Matcher found =
        FOUND.matcher(
            run(
                isApptainer()
                    ? List.of(
                        "apptainer",
                        "exec",
                        "--cleanenv",
                        "--no-home",
                        image.toString(),
                        "/bin/sh",
                        "-c",
                        INSPECTION)
                    : List.of(
                        "sh",
                        "-c",
                        ENROOT_INSPECTION,
                        "enroot",
                        image.toString(),
                        scratch.resolve("roots").toString(),
                        script.toString()),
                "check that the file is a whole image; " + DECLARE));
    if (!found.find() || !AbsolutePath.FORMAT.accepts(found.group(3))) {
      throw RunnerException.of(Code.IMAGE_REFUSED, "the image's server does not tell its version")
          .help("fix the image, {}", DECLARE);
    }
    ServerType type =
        Stream.of(ServerType.values())
            .filter(each -> each.toString().equals(found.group(1)))
            .findFirst()
            .orElseThrow();
    return new LockedImage.Serving(type, found.group(2), new AbsolutePath(found.group(3)));
  }

  private String run(List<String> command, String help) throws RunnerException {
    if (!profile.usesContainers()) {
      throw RunnerException.of(Code.IMAGE_REFUSED, "the profile has `container_runtime: none`")
          .help("set that to `enroot` or `apptainer`");
    }
    Program.Outcome outcome =
        launcher(command.getFirst()).plus(command.subList(1, command.size())).run();
    if (!outcome.succeeded()) {
      String cause =
          outcome
              .err()
              .lines()
              .filter(line -> !line.isBlank() && !line.contains("task 0: Exited"))
              .reduce((_, last) -> last)
              .orElseGet(outcome::lastErrorLine);
      throw RunnerException.of(Code.IMAGE_REFUSED, "{} failed: {}", profile.runtime(), cause)
          .help("{}", help);
    }
    return outcome.out();
  }

  private Program launcher(String program) throws RunnerException {
    ImageBuild job = profile.imageBuild();
    Optional<Slurm> slurm =
        Platform.of(profile).usesSlurm()
            ? Slurm.find(host, profile.scheduler().binPath())
            : Optional.empty();
    if (job != null && slurm.isPresent()) {
      Identifier account = profile.scheduler().options().account();
      return slurm
          .get()
          .command(
              DEADLINE,
              "srun",
              "--job-name=plumb-image",
              "--nodes=1",
              "--ntasks=1",
              "--partition=" + job.partition(),
              "--cpus-per-task=" + job.cpusPerTask(),
              "--mem=" + job.memory(),
              "--time=" + job.timeLimit())
          .plus(account == null ? List.of(program) : List.of("--account=" + account, program));
    }
    if (host.which(Words.of(profile.runtime())).isEmpty()) {
      throw RunnerException.of(Code.UNAVAILABLE, "PATH has no `{}`", profile.runtime())
          .help(
              "load its module, give the profile an `image_build` job on nodes that have it, {}",
              DECLARE);
    }
    return Program.of(host, DEADLINE, host.which(program).orElse(Path.of("/bin/sh")));
  }

  private boolean isApptainer() {
    return profile.runtime() == Profile.ContainerRuntime.APPTAINER;
  }
}
