package dev.plumbline.lock;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import java.util.function.Function;

/** The Python that runs Data Designer. */
public record ClientRuntime(
    AbsolutePath pythonExecutable,
    Identifier pythonImplementation,
    String pythonVersion,
    Identifier pythonAbi,
    List<Distribution> distributions,
    Sha256 runtimeSha256) {

  public static final Format PYTHON_VERSION =
      Format.of("a version of three numbers", "3.12.0").matching("[0-9]+\\.[0-9]+\\.[0-9]+");
  public static final Shape<ClientRuntime> SHAPE = Shapes.object(ClientRuntime::declare);

  /** What {@code runtimeSha256} must be: the digest of all the other fields. */
  public Sha256 contentDigest() {
    return Sha256.of(
        Canonical.COMPACT, ((Node.Mapping) SHAPE.write(this)).without("runtime_sha256"));
  }

  /** The same interpreter under this path, with its digest recomputed. */
  public ClientRuntime at(AbsolutePath path) {
    Function<Sha256, ClientRuntime> with =
        digest ->
            new ClientRuntime(
                path, pythonImplementation, pythonVersion, pythonAbi, distributions, digest);
    return with.apply(with.apply(runtimeSha256).contentDigest());
  }

  private static ClientRuntime declare(Fields<ClientRuntime> f) {
    return new ClientRuntime(
        f.key("python_executable", AbsolutePath.SHAPE, ClientRuntime::pythonExecutable).required(),
        f.key("python_implementation", Identifier.SHAPE, ClientRuntime::pythonImplementation)
            .required(),
        f.key("python_version", PYTHON_VERSION, ClientRuntime::pythonVersion).required(),
        f.key("python_abi", Identifier.SHAPE, ClientRuntime::pythonAbi).required(),
        f.key("distributions", Shapes.list(Distribution.SHAPE), ClientRuntime::distributions)
            .doc("The installed packages, sorted by name.")
            .required(),
        f.key("runtime_sha256", Sha256.SHAPE, ClientRuntime::runtimeSha256)
            .doc("The digest of the other fields, in compact form.")
            .required());
  }
}
