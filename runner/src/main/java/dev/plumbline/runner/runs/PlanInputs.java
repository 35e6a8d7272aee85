package dev.plumbline.runner.runs;

import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.launch.PlannedWork;
import dev.plumbline.launch.WorkerMessages;
import dev.plumbline.plan.DependencyLock;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reuse.Definition;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.wire.Preparation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/** The files that a plan refers to and does not contain, by their paths in the run's folder. */
public record PlanInputs(
    ResolvedPlan plan, Map<RelativePath, byte[]> files, List<ArtifactReference> wheels) {
  /** Takes each from {@code documents}, or else from the workspace, where locking has stored it. */
  public static PlanInputs of(ResolvedPlan plan, Map<AbsolutePath, Node> documents)
      throws RunnerException {
    Map<RelativePath, byte[]> files = new LinkedHashMap<>();
    Parallel.Step<ArtifactReference, byte[]> add =
        reference -> {
          Node document = documents.get(reference.path());
          byte[] bytes =
              document != null ? Canonical.PRETTY.bytes(document) : read(reference, plan);
          files.put(plan.folder().relativize(reference.path()).orElseThrow(), bytes);
          return bytes;
        };
    DependencyLock lock =
        Json.bind(DependencyLock.SHAPE, add.apply(plan.client().dependencyLock())).orElseThrow();
    for (ArtifactReference reference :
        Stream.of(
                Stream.of(plan.authoredConfig()),
                Stream.ofNullable(plan.builder().source()),
                Stream.ofNullable(lock.source()),
                plan.builder().code(plan.folder()).stream(),
                lock.wheels().stream())
            .flatMap(each -> each)
            .toList()) {
      add.apply(reference);
    }
    return new PlanInputs(plan, files, lock.wheels());
  }

  public Node builder() {
    ArtifactReference source = plan.builder().source();
    return source == null
        ? requireNonNull(plan.builder().inline())
        : Json.parse(
                requireNonNull(files.get(plan.folder().relativize(source.path()).orElseThrow())))
            .orElseThrow();
  }

  public Definition definition() {
    return Definition.of(plan, builder(), wheels);
  }

  /** For a worker that runs before the run has a folder. */
  public Preparation preparation() {
    Function<ArtifactReference, AbsolutePath> locate = file -> inWorkspace(file, plan.workspace());
    return new WorkerMessages(PlannedWork.of(plan, builder()))
        .preparation(wheels.stream().map(locate).toList(), locate);
  }

  static RunnerException unready(AbsolutePath file) {
    return RunnerException.of(
            Code.RUN_UNREADY, "the plan needs `{}`, which is lost or was never made", file)
        .help("run `plumb plan` on its run file here, without `--lock`");
  }

  private static AbsolutePath inWorkspace(ArtifactReference reference, Workspace workspace) {
    String name = reference.path().lastPart();
    return name.endsWith(".whl")
        ? workspace.wheel(reference.sha256(), name)
        : workspace.document(reference.sha256());
  }

  /**
   * A run that it reuses may have the file too, after `plumb clean` has deleted the workspace's
   * copy.
   */
  private static byte[] read(ArtifactReference reference, ResolvedPlan plan)
      throws RunnerException {
    AbsolutePath path = inWorkspace(reference, plan.workspace());
    RelativePath inRun = plan.folder().relativize(reference.path()).orElseThrow();
    for (AbsolutePath each :
        plan.reuse() == null
            ? List.of(path)
            : List.of(path, plan.workspace().run(plan.reuse().runId()).resolve(inRun))) {
      try {
        byte[] bytes = Reads.allBytes(Path.of(each.text()));
        if (Sha256.of(bytes).equals(reference.sha256())) {
          return bytes;
        }
      } catch (IOException _) {
        // A lost file and a changed file have the same fix.
      }
    }
    throw unready(path);
  }
}
