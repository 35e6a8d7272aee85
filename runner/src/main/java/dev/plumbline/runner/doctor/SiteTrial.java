package dev.plumbline.runner.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.config.Mount;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.launch.Placement;
import dev.plumbline.launch.RandomSeeds;
import dev.plumbline.launch.ServerCommand;
import dev.plumbline.launch.ServerProcess;
import dev.plumbline.plan.ResolvedImage;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.doctor.SiteCheck.Subject;
import dev.plumbline.runner.locking.hub.Hub;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.ChildProcess;
import dev.plumbline.runner.node.Nodes;
import dev.plumbline.runner.node.serving.ServerLauncher;
import dev.plumbline.runner.node.serving.StartLog;
import dev.plumbline.runner.scheduler.Allocation;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.text.Words;
import dev.plumbline.wire.Nothing;
import dev.plumbline.wire.PythonCommands;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The job of {@code plumb doctor}. It uses the workspace, Python, the container and the network as
 * a run's job would.
 */
public record SiteTrial(Host host, ResolvedPlan plan, Allocation allocation) {
  /**
   * The trial's "server". Its arguments are the folders that it must see, and it prints what it
   * finds.
   */
  public static final String SERVER =
      "for path; do test -e \"$path\" || echo \"plumb: lacks $path\"; done; "
          + "test -w \"$VLLM_CACHE_ROOT\" || echo \"plumb: lacks $VLLM_CACHE_ROOT\"; "
          + "echo \"plumb: devices $CUDA_VISIBLE_DEVICES\"; nvidia-smi -L 2>/dev/null; echo plumb: inside";

  public static final String SHARED_DISK =
      "set `workspace_root` to a folder that every node mounts, such as your project or scratch folder";

  public void run() throws RunnerException {
    SiteCheck.passed(Subject.RUNTIME, "Plumbline's runtime starts on {}", allocation.ownNode())
        .write(plan);
    workspace().write(plan);
    python().write(plan);
    try {
      Nodes nodes = Nodes.of(host.with(ServerCommand.KEY.text(), "none"), plan, allocation);
      container(nodes).write(plan);
      if (plan.nodeCount() > 1) {
        NetworkTrial.between(nodes).write(plan);
      }
    } catch (AttemptStoppedException stopped) {
      SiteCheck.failed(
              Subject.NETWORK,
              stopped.failure().orElseThrow().message(),
              "ask the administrators whether `srun` and `scontrol` work inside a job, and whether each node's `NodeAddr` resolves")
          .write(plan);
    }
  }

  private SiteCheck workspace() {
    Path record = Path.of(plan.folder().root().text(), "record");
    try {
      boolean isExclusive =
          AtomicFile.createRecord(record, new byte[] {1})
              && !AtomicFile.createRecord(record, new byte[] {2});
      AtomicFile.replaceRecord(record, new byte[] {3});
      if (!isExclusive || !Arrays.equals(Reads.allBytes(record), new byte[] {3})) {
        throw new IOException("a second link to one name succeeds, or a rename is not seen");
      }
    } catch (IOException failure) {
      return SiteCheck.failed(
          Subject.WORKSPACE,
          "hard links or renames do not work in the workspace: " + Sources.reason(failure),
          "set `workspace_root` to a folder on a file system that has hard links, such as NFS, Lustre or GPFS");
    }
    return Reads.isDirectory(Hub.cache(host))
        ? SiteCheck.passed(
            Subject.WORKSPACE,
            "it is shared, with hard links and renames; the Hub cache is shared too")
        : SiteCheck.failed(
            Subject.WORKSPACE,
            Words.fill(
                "{} does not see the Hub cache, `{}`", allocation.ownNode(), Hub.cache(host)),
            "export `HF_HUB_CACHE` as a folder that every node mounts");
  }

  private SiteCheck python() {
    AbsolutePath python = plan.client().runtime().pythonExecutable();
    try {
      PythonWorker.of(host, plan).ask(PythonCommands.LOAD, new Nothing());
      return SiteCheck.passed(Subject.PYTHON, "`{}` imports Data Designer", python);
    } catch (RunnerException exception) {
      return SiteCheck.failed(
          Subject.PYTHON,
          "on " + allocation.ownNode() + ", " + exception.reason(),
          "set `python` to an interpreter that has Data Designer, and that every node has at the same path");
    }
  }

  private SiteCheck container(Nodes nodes) throws RunnerException, AttemptStoppedException {
    Profile profile = plan.selectedProfile().profile();
    if (plan.deployments().isEmpty()) {
      return SiteCheck.skipped(
          Subject.CONTAINER,
          "there is no image yet; add one with `plumb image add`, and repeat this command");
    }
    if (profile.usesContainers() && !Reads.isDirectory(Hub.cache(host))) {
      return SiteCheck.skipped(Subject.CONTAINER, "it would mount the Hub cache");
    }
    ServerProcess process = ServerProcess.allOf(plan).getFirst();
    List<String> lines;
    try (ServerLauncher launcher =
            new ServerLauncher(
                nodes,
                new Placement(allocation.job(), nodes.names(), nodes.names(), Map.of()),
                new RandomSeeds(plan, 0, 1));
        ChildProcess server = launcher.start(process, 0)) {
      lines = server.process().inputReader(UTF_8).lines().toList();
    }
    lines.forEach(System.err::println);
    ResolvedImage image = process.deployment().image();
    String subject =
        image == null
            ? "a server's process"
            : Words.fill("the image `{}`", image.authoredRef().key());
    if (!lines.contains("plumb: inside")) {
      StartLog log = new StartLog();
      lines.forEach(log::see);
      String error =
          log.containerError().orElse(lines.isEmpty() ? "it says nothing" : lines.getLast());
      return SiteCheck.failed(
          Subject.CONTAINER, subject + " does not start: " + error, helpWithStart(profile, error));
    }
    List<String> lacking = after("plumb: lacks ", lines);
    if (!lacking.isEmpty()) {
      return SiteCheck.failed(
          Subject.CONTAINER,
          Words.fill("{} cannot use {}", subject, Words.and(Words.quoted(lacking))),
          "correct `container_mounts`, or ask the administrators to allow such mounts, and a writable `/tmp`");
    }
    return gpus(subject, process.gpus(), lines);
  }

  private static String helpWithStart(Profile profile, String error) {
    if (!profile.usesContainers()) {
      return "ask the administrators why `srun --overlap` fails inside a job";
    }
    Optional<Mount> absent =
        profile.containerMounts().stream()
            .filter(mount -> !Reads.exists(Path.of(mount.source().text())))
            .findFirst();
    if (absent.isPresent()) {
      return Words.fill(
          "the node has no `{}`: correct it in `container_mounts`, or ask the administrators to mount it",
          absent.get().source());
    }
    if (error.contains("nvidia-container-cli")) {
      return "ask the administrators to install or repair `nvidia-container-cli`, with which Enroot passes GPUs into a container";
    }
    return profile.runtime() == Profile.ContainerRuntime.ENROOT
        ? "ask the administrators for a working Enroot and Pyxis on the compute nodes, or set `container_runtime: apptainer`"
        : "load Apptainer's module before you submit, or ask the administrators for a working Apptainer on the compute nodes";
  }

  private SiteCheck gpus(String subject, int wanted, List<String> lines) {
    String passed =
        subject
            + " starts"
            + (plan.selectedProfile().profile().usesContainers() ? " and sees its mounts" : "");
    if (wanted == 0) {
      return SiteCheck.passed(Subject.CONTAINER, "{}", passed);
    }
    boolean hasDriver = host.which("nvidia-smi").isPresent();
    long seen =
        hasDriver
            ? Math.max(after("GPU ", lines).size(), after("  MIG ", lines).size())
            : after("plumb: devices ", lines).stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .filter(device -> !device.isEmpty())
                .count();
    return seen < wanted
        ? SiteCheck.failed(
            Subject.CONTAINER,
            Words.fill("{} sees {} of its {}", subject, seen, Words.count(wanted, "GPU")),
            "check `gpus_per_node`; for Enroot, the image must set `NVIDIA_VISIBLE_DEVICES`, and the administrators must install `nvidia-container-cli`")
        : SiteCheck.passed(
            Subject.CONTAINER,
            hasDriver
                ? "{}, with {}"
                : "{}, and is assigned {}; the node has no `nvidia-smi` to try them",
            passed,
            Words.count(wanted, "GPU"));
  }

  private static List<String> after(String prefix, List<String> lines) {
    return lines.stream()
        .filter(line -> line.startsWith(prefix))
        .map(line -> line.substring(prefix.length()))
        .toList();
  }
}
