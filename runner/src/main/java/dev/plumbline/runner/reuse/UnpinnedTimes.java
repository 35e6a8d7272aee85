package dev.plumbline.runner.reuse;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.lock.Pin;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.plan.Reuse;
import dev.plumbline.resolve.Mention;
import dev.plumbline.resolve.Pinning;
import dev.plumbline.runner.project.inputs.LocalModel;
import dev.plumbline.runner.project.inputs.ScriptImports;
import dev.plumbline.runner.system.FileChanges;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** When each file of a plan's servers and tools last changed, where no pin covers it. */
public record UnpinnedTimes(List<Touch> touches) {
  private static final Pattern LOG = Pattern.compile(".*\\.(?:log|out|err|pid)");

  /**
   * The latest change to one file or folder.
   *
   * @param key the path that the plan names. The file may be one that it imports
   * @param isSurelyInput false for a folder, and for a file that is named like an output
   */
  public record Touch(String key, Reuse.Edit edit, boolean isOfServer, boolean isSurelyInput) {}

  public static UnpinnedTimes of(Host host, List<Mention.OnDisk> named, ResolvedPlan plan)
      throws RunnerException {
    Path workspace = Path.of(plan.workspace().root().text());
    ResultCache cache = new ResultCache(host);
    List<Touch> touches = new ArrayList<>();
    for (Mention.OnDisk file :
        named.stream().filter(each -> !Pinning.isSystemFile(each.key())).toList()) {
      Path path = Path.of(file.key());
      Pin pin = plan.extraInputs().pins().get(file.key());
      if (pin == null && mayBeRead(file, path)) {
        touches.add(
            new Touch(
                file.key(),
                latest(path, workspace),
                file.isOfServer(),
                Reads.isRegularFile(path) && !file.mayBeOutput()));
      }
      for (Path part :
          file.use() == Mention.Use.MODEL
              ? unsampledWeights(path, pin, cache)
              : ScriptImports.of(path)) {
        touches.add(new Touch(file.key(), latest(part, workspace), file.isOfServer(), true));
      }
    }
    for (ResolvedDeployment deployment : plan.deployments()) {
      Pin pin = requireNonNull(plan.pins()).get(deployment.pinKey());
      for (AbsolutePath model : deployment.modelOnDisk().stream().toList()) {
        for (Path weights : unsampledWeights(Path.of(model.text()), pin, cache)) {
          touches.add(new Touch(model.text(), latest(weights, workspace), true, true));
        }
      }
    }
    return new UnpinnedTimes(touches);
  }

  /** The latest of the wanted changes since that time, for each path that the plan names. */
  public Map<String, Reuse.Edit> since(Instant start, Predicate<Touch> isWanted) {
    Map<String, Reuse.Edit> edits = new TreeMap<>();
    touches.stream()
        .filter(touch -> isWanted.test(touch) && !start.isAfter(touch.edit.at().instant()))
        .sorted(Comparator.comparing(touch -> touch.edit.at().instant()))
        .forEach(touch -> edits.put(touch.key, touch.edit));
    return edits;
  }

  /** Leaves out logs, and the folders in which a server keeps its own files. */
  private static boolean mayBeRead(Mention.OnDisk file, Path path) {
    if (Reads.isRegularFile(path)) {
      return !(file.mayBeOutput() && LOG.matcher(file.key()).matches());
    }
    if (file.isOfServer() && file.isInVariable()) {
      return Reads.isMissing(path) && file.path().lastPart().contains(".") && !file.mayBeOutput();
    }
    return Reads.isDirectory(path)
        ? !(file.isOfServer() && file.isNamedAsOutput())
        : Reads.isMissing(path) && file.isExplicit() && !file.mayBeOutput();
  }

  /** Empty unless the pin is of the older kind, which can miss a change to some tensors. */
  private static List<Path> unsampledWeights(Path path, @Nullable Pin pin, ResultCache cache)
      throws RunnerException {
    if (!(pin instanceof Pin.Content(Sha256 digest))) {
      return List.of();
    }
    LocalModel model = LocalModel.at(path);
    return model.pin(null, cache).equals(digest) ? List.of() : model.weights();
  }

  private static Reuse.Edit latest(Path path, Path workspace) {
    return new Reuse.Edit(
        new AbsolutePath(
            AbsolutePath.FORMAT.accepts(path.toString()) ? path.toString() : workspace.toString()),
        new Timestamp(
            (Reads.isMissing(path)
                    ? FileChanges.latestRemoval(path)
                    : FileChanges.latest(path, workspace))
                .orElseGet(Instant::now)));
  }
}
