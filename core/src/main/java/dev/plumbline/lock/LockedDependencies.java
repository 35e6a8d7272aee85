package dev.plumbline.lock;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.python.Requirement;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The wheels that satisfy a run's extra requirements. */
public record LockedDependencies(
    Identifier resolverVersion,
    List<Requirement> requirements,
    List<Wheel> packages,
    @Nullable LockFile lockFile) {

  static final Shape<LockedDependencies> SHAPE = Shapes.object(LockedDependencies::declare);

  private static LockedDependencies declare(Fields<LockedDependencies> f) {
    return new LockedDependencies(
        f.key("resolver_version", Identifier.SHAPE, LockedDependencies::resolverVersion).required(),
        f.key("requirements", Shapes.list(Requirement.SHAPE), LockedDependencies::requirements)
            .doc("As the run file, or its `lock_file`, has them.")
            .required(),
        f.key("packages", Shapes.list(Wheel.SHAPE), LockedDependencies::packages)
            .doc("The wheels to add, sorted by name.")
            .required(),
        f.key("lock_file", LockFile.SHAPE, LockedDependencies::lockFile)
            .doc("The run's `lock_file`, and the digest of its bytes.")
            .orOmit());
  }

  /** One package to add to the client's Python. */
  public record Wheel(String name, String version, String file, Sha256 sha256) {
    private static final Format FILE =
        Format.TEXT
            .describedAs("the name of a `.whl` file, without `/`", "name-1.0-py3-none-any.whl")
            .where(name -> name.endsWith(".whl") && !name.contains("/"));
    static final Shape<Wheel> SHAPE =
        Shapes.object(f ->
            new Wheel(
                f.key("name", Distribution.NAME, Wheel::name).required(),
                f.key("version", Distribution.VERSION, Wheel::version).required(),
                f.key("file", FILE, Wheel::file).required(),
                f.key("sha256", Sha256.SHAPE, Wheel::sha256).required()));
  }

  /** The file that the requirements came from. */
  public record LockFile(LocalPath path, Sha256 sha256) {
    static final Shape<LockFile> SHAPE =
        Shapes.object(f ->
            new LockFile(
                f.key("path", LocalPath.SHAPE, LockFile::path).required(),
                f.key("sha256", Sha256.SHAPE, LockFile::sha256).required()));
  }
}
