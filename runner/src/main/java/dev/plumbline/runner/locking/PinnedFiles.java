package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.launch.HubInput;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.WorkerMessages;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.lock.Distribution;
import dev.plumbline.lock.LockedImage;
import dev.plumbline.lock.Pin;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.locking.hub.Staging;
import dev.plumbline.runner.locking.python.Interpreter;
import dev.plumbline.runner.project.inputs.ExtraFile;
import dev.plumbline.runner.project.inputs.LocalModel;
import dev.plumbline.runner.project.inputs.Seed;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.wire.SeedFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Checks that the files that a plan has pinned are unchanged. This runs before a job is queued, and
 * again in the job.
 */
public final class PinnedFiles {
  private PinnedFiles() {}

  /** Returns the files of the seed, if it is a table on disk. */
  public static List<SeedFile> check(PlannedWork request, ResultCache cache)
      throws RunnerException {
    return Reads.beforeGivingUp(() -> checkOnce(request, cache));
  }

  private static List<SeedFile> checkOnce(PlannedWork request, ResultCache cache)
      throws RunnerException {
    ResolvedPlan plan = request.plan();
    for (ResolvedDeployment deployment : plan.deployments()) {
      if (deployment.modelOnDisk().isPresent()) {
        Sha256 pinned = pin(plan, deployment.pinKey());
        same(
            deployment.modelOnDisk().get().text(),
            pinned,
            path -> LocalModel.at(path).pin(pinned, cache));
      }
      if (deployment.image() != null) {
        LockedImage image = deployment.image().locked();
        same(image.path().text(), image.sha256(), file -> cache.digest(file, Code.INPUT_MISSING));
      }
    }
    for (Map.Entry<String, Pin> extra : plan.extraInputs().pins().entrySet()) {
      if (extra.getValue() instanceof Pin.Content(Sha256 digest)) {
        // An adapter or a draft model is pinned like a model, with its weights.
        same(
            extra.getKey(),
            digest,
            path ->
                ExtraFile.pin(path, cache).equals(digest)
                    ? digest
                    : LocalModel.at(path).pin(digest, cache));
      }
    }
    recipeData(plan.builder().recipe(), cache);
    List<SeedFile> tables = new ArrayList<>();
    if (request.seed().isPresent()) {
      String key = request.seed().get().text();
      same(
          key,
          pin(plan, key),
          path -> {
            Seed seed = Seed.pinned(path, request.builder(), cache);
            tables.addAll(seed.tables());
            return seed.pin();
          });
    }
    return tables;
  }

  /** The files that a recipe reads when it is run again. */
  public static void recipeData(@Nullable RecipeCode recipe, ResultCache cache)
      throws RunnerException {
    Map<String, Sha256> files = recipe == null ? Map.of() : recipe.files();
    for (Map.Entry<String, Sha256> data : files.entrySet()) {
      same(data.getKey(), data.getValue(), file -> cache.digest(file, Code.INPUT_MISSING));
    }
  }

  /** A package that has been added since does no harm. */
  public static void python(Host host, ClientRuntime locked, ResultCache cache)
      throws RunnerException {
    ClientRuntime found =
        Interpreter.describe(host, Path.of(locked.pythonExecutable().text()), cache);
    for (Distribution each : locked.distributions()) {
      if (!found.distributions().contains(each)) {
        throw changed(
            RunnerException.of(
                Code.INPUT_CHANGED,
                "`{}` no longer has {} {}",
                locked.pythonExecutable(),
                each.name(),
                each.version()));
      }
    }
  }

  /** Returns their paths. */
  public static List<AbsolutePath> intact(List<ArtifactReference> files, ResultCache cache)
      throws RunnerException {
    return Parallel.map(
        files,
        file -> {
          same(file.path().text(), file.sha256(), path -> cache.digest(path, Code.INPUT_MISSING));
          return file.path();
        });
  }

  public static void same(String path, Sha256 pinned, Parallel.Step<Path, Sha256> look)
      throws RunnerException {
    if (!look.apply(Path.of(path)).equals(pinned)) {
      throw changed(
          RunnerException.of(Code.INPUT_CHANGED, "`{}` has changed since it was locked", path));
    }
  }

  private static RunnerException changed(RunnerException.Cause cause) {
    return cause.help(
        "restore it, or submit the run file, which starts a new run with what is there now");
  }

  private static Sha256 pin(ResolvedPlan plan, String key) {
    return ((Pin.Content) requireNonNull(requireNonNull(plan.pins()).get(key))).sha256();
  }

  /** The seed as a worker is to read it. This also checks the other inputs that the plan pins. */
  public static WorkerMessages.Seed seed(Host host, PlannedWork work) throws RunnerException {
    return new WorkerMessages.Seed(
        check(work, new ResultCache(host)),
        HubInput.seed(work.plan()).flatMap(new Staging(host, work.plan())::find).orElse(null));
  }
}
