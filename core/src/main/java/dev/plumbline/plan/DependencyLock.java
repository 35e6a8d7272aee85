package dev.plumbline.plan;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.contracts.RunFolder;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.lock.Distribution;
import dev.plumbline.lock.LockedDependencies;
import dev.plumbline.python.Requirement;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The file that tells a job which wheels to add to the client's Python. */
public record DependencyLock(
    Identifier resolverVersion,
    List<Requirement> authoredRequirements,
    Identifier pythonAbi,
    Sha256 clientRuntimeSha256,
    List<Distribution> baseDistributions,
    @Nullable LocalPath authoredSource,
    @Nullable ArtifactReference source,
    List<Overlay> overlayPackages) {

  public static final Shape<DependencyLock> SHAPE = Shapes.object(DependencyLock::declare);

  public static DependencyLock of(LockedDependencies locked, ClientRuntime runtime, RunFolder run) {
    LockedDependencies.LockFile file = locked.lockFile();
    return new DependencyLock(
        locked.resolverVersion(),
        locked.requirements(),
        runtime.pythonAbi(),
        runtime.runtimeSha256(),
        runtime.distributions(),
        file == null ? null : file.path(),
        file == null
            ? null
            : new ArtifactReference(run.input(file.path().lastPart()), file.sha256()),
        locked.packages().stream().map(wheel -> Overlay.of(wheel, run)).toList());
  }

  private static DependencyLock declare(Fields<DependencyLock> f) {
    f.version();
    return new DependencyLock(
        f.key("resolver_version", Identifier.SHAPE, DependencyLock::resolverVersion).required(),
        f.key(
                "authored_requirements",
                Shapes.list(Requirement.SHAPE),
                DependencyLock::authoredRequirements)
            .required(),
        f.key("python_abi", Identifier.SHAPE, DependencyLock::pythonAbi).required(),
        f.key("client_runtime_sha256", Sha256.SHAPE, DependencyLock::clientRuntimeSha256)
            .required(),
        f.key(
                "base_distributions",
                Shapes.list(Distribution.SHAPE),
                DependencyLock::baseDistributions)
            .required(),
        f.key("authored_source", LocalPath.SHAPE, DependencyLock::authoredSource).orNull(),
        f.key("source", ArtifactReference.SHAPE, DependencyLock::source).orNull(),
        f.key("overlay_packages", Shapes.list(Overlay.SHAPE), DependencyLock::overlayPackages)
            .required());
  }

  /** One wheel, stored in the run's folder. */
  public record Overlay(String name, String version, ArtifactReference artifact) {
    static final Shape<Overlay> SHAPE =
        Shapes.object(f ->
            new Overlay(
                f.key("name", Format.TEXT, Overlay::name).required(),
                f.key("version", Distribution.VERSION, Overlay::version).required(),
                f.key("artifact", ArtifactReference.SHAPE, Overlay::artifact).required()));

    private static Overlay of(LockedDependencies.Wheel wheel, RunFolder run) {
      return new Overlay(
          wheel.name(),
          wheel.version(),
          new ArtifactReference(run.wheel(wheel.file()), wheel.sha256()));
    }
  }

  /** The same packages, in the folder of another run. */
  public DependencyLock movedTo(RunFolder run) {
    return new DependencyLock(
        resolverVersion,
        authoredRequirements,
        pythonAbi,
        clientRuntimeSha256,
        baseDistributions,
        authoredSource,
        source == null
            ? null
            : new ArtifactReference(run.input(source.path().lastPart()), source.sha256()),
        overlayPackages.stream()
            .map(each ->
                new Overlay(
                    each.name,
                    each.version,
                    new ArtifactReference(
                        run.wheel(each.artifact.path().lastPart()), each.artifact.sha256())))
            .toList());
  }

  public List<ArtifactReference> wheels() {
    return overlayPackages.stream().map(Overlay::artifact).toList();
  }
}
