package dev.plumbline.runner.locking.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.launch.HubInput;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.text.Words;
import dev.plumbline.wire.Download;
import dev.plumbline.wire.Fault;
import dev.plumbline.wire.FromWorker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Downloads what a run's jobs need from the Hub into the user's Hub cache, so that the jobs can run
 * offline. For each input, a receipt in the workspace lists its files, and so shows when one has
 * been deleted.
 */
public record Staging(Host host, ResolvedPlan plan) {
  private static final Shape<List<String>> RECEIPT = Shapes.list(Format.STRING);

  /** The folder of the input's files, if all of them are in the cache. */
  public Optional<AbsolutePath> find(HubInput input) {
    Path folder = snapshot(input);
    return Sources.readRegular(host, receipt(input), Limits.FILE)
        .value()
        .flatMap(source -> Json.bind(RECEIPT, source.bytes()))
        .filter(files -> files.stream().allMatch(file -> Reads.exists(folder.resolve(file))))
        .map(_ -> new AbsolutePath(folder.toString()));
  }

  /** Whether a deployment's servers find all that they need in the cache. */
  public boolean allowsOffline(ResolvedDeployment deployment) {
    boolean isGivenCommit = !ServerKind.of(deployment.authored().server()).runsOwnCommand();
    return HubInput.canBeOffline(plan, deployment)
        && HubInput.of(plan, deployment).stream()
            .allMatch(input -> find(input).isPresent() && (isGivenCommit || isHeadOfBranch(input)));
  }

  /** What the cache lacks for a deployment, as this node sees it. */
  public Optional<String> lack(ResolvedDeployment deployment) {
    return HubInput.of(plan, deployment).stream()
        .filter(input ->
            Reads.exists(receipt(input))
                ? find(input).isEmpty()
                : !Reads.isDirectory(snapshot(input)))
        .findFirst()
        .map(input ->
            Words.fill(
                "this node does not find all of `{}` in the Hub cache, `{}`",
                input.name(),
                Hub.cache(host)));
  }

  /**
   * A command may ask for the model by its name alone, and offline it then gets the commit that the
   * cache has for the branch.
   */
  private boolean isHeadOfBranch(HubInput input) {
    Path branch = snapshot(input).resolve("../../refs").normalize().resolve(input.revision());
    return input.revision().equals(input.commit())
        || Sources.readRegular(host, branch, Limits.FILE)
            .value()
            .filter(source -> new String(source.bytes(), UTF_8).strip().equals(input.commit()))
            .isPresent();
  }

  /**
   * Downloads what is missing. A download that was interrupted keeps the files that it has
   * finished.
   *
   * @param hasRunBefore if so, the run's earlier jobs may have filled the cache, and the Hub need
   *     not answer
   */
  public void complete(Node builder, boolean hasRunBefore, Consumer<String> progress)
      throws RunnerException {
    for (HubInput input : HubInput.allOf(plan)) {
      if (find(input).isPresent()) {
        continue;
      }
      boolean mayBeThere = Reads.isDirectory(snapshot(input));
      if (Hub.isOffline(host)) {
        if (!mayBeThere) {
          throw RunnerException.of(
                  Code.HUB_DOWNLOAD,
                  "`HF_HUB_OFFLINE` is set, and `{}` lacks the pinned commit of `{}`",
                  Hub.cache(host),
                  input.name())
              .help("unset it; or give `--no-download` if the nodes have a cache of their own");
        }
        continue;
      }
      try {
        progress.accept("downloading " + input.name());
        keep(input, download(input, builder, progress));
      } catch (RunnerException exception) {
        if (!(exception.isTemporary()
            && hasRunBefore
            && mayBeThere
            && !Reads.exists(receipt(input)))) {
          throw exception;
        }
      }
    }
  }

  private Path snapshot(HubInput input) {
    return Path.of(input.snapshot(new AbsolutePath(Hub.cache(host).toString())).text());
  }

  private List<String> download(HubInput input, Node builder, Consumer<String> progress)
      throws RunnerException {
    // A seed may name its own Hub and token.
    Place source =
        input.part() == Download.Part.SEED
            ? PlannedWork.of(plan, PythonWorker.withSecrets(host, builder))
                .builder()
                .seed()
                .at("source")
            : Place.nowhere();
    Download request =
        new Download(
            input.part(),
            input.name(),
            input.revision(),
            input.commit(),
            input.pattern(),
            Hub.cache(host).toString(),
            source.at("endpoint").string(),
            source.at("token").string());
    Download.Reply reply =
        PythonWorker.of(host, plan)
            .follow(
                Download.COMMAND,
                request,
                event -> {
                  FromWorker.Progress bytes = (FromWorker.Progress) event;
                  progress.accept(
                      Words.fill(
                          "downloading {}: {} of {}",
                          input.name(),
                          size(bytes.done()),
                          size(bytes.total())));
                })
            .orElseThrow(fault -> refusal(input, fault));
    if (reply.needed() > reply.free()) {
      throw RunnerException.of(
              Code.HUB_DOWNLOAD,
              "`{}` needs {} more in `{}`, and that disk has {} free",
              input.name(),
              size(reply.needed()),
              Hub.cache(host),
              size(reply.free()))
          .help("set `HF_HUB_CACHE` to a folder on a larger disk that the nodes can read");
    }
    return reply.files();
  }

  private static RunnerException refusal(HubInput input, Fault fault) {
    return RunnerException.of(
            fault.kind() == Fault.Kind.TEMPORARY ? Code.UNAVAILABLE : Code.HUB_DOWNLOAD,
            "`{}` cannot be downloaded: {}",
            input.name(),
            fault.message())
        .help("{}", fault.help());
  }

  /** No files means that the weights have a format that the server must fetch by itself. */
  private void keep(HubInput input, List<String> files) throws RunnerException {
    Path receipt = receipt(input);
    try {
      if (!files.isEmpty()) {
        Folders.make(requireNonNull(receipt.getParent()));
        AtomicFile.replace(receipt, Canonical.PRETTY.bytes(RECEIPT.write(files)));
      }
    } catch (IOException failure) {
      throw RunnerException.unwritable(receipt, failure);
    }
  }

  private Path receipt(HubInput input) {
    String key =
        String.join(" ", Words.of(input.part()), input.name(), input.commit(), input.pattern());
    return Path.of(
        plan.workspace().runtime().text(), "downloads", Sha256.of(key.getBytes(UTF_8)) + ".json");
  }

  private static String size(long bytes) {
    long mebibytes = bytes >> 20;
    return mebibytes < 1024 ? mebibytes + " MiB" : Words.gibibytes(mebibytes);
  }
}
