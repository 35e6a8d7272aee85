package dev.plumbline.wire;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.lock.ClientRuntime;
import dev.plumbline.lock.Distribution;
import dev.plumbline.shape.Shapes;
import java.util.List;

/** Questions about the client's Python. */
public final class PythonCommands {
  /** Describes the interpreter and its packages, without importing them. */
  public static final WorkerCommand<Nothing, Description> DESCRIBE =
      WorkerCommand.of(
          "describe",
          Nothing.SHAPE,
          Shapes.object(f ->
              new Description(
                  f.key("python_executable", AbsolutePath.SHAPE, Description::executable)
                      .required(),
                  f.key("python_implementation", Identifier.SHAPE, Description::implementation)
                      .required(),
                  f.key("python_version", ClientRuntime.PYTHON_VERSION, Description::version)
                      .required(),
                  f.key("python_abi", Identifier.SHAPE, Description::abi).required(),
                  f.key(
                          "distributions",
                          Shapes.list(Distribution.SHAPE.named("Distribution")),
                          Description::distributions)
                      .required(),
                  f.key("search_path", Shapes.STRINGS, Description::searchPath).orEmpty())));

  /** Imports Data Designer, as a job does. */
  public static final WorkerCommand<Nothing, Nothing> LOAD =
      WorkerCommand.of("load", Nothing.SHAPE, Nothing.SHAPE);

  /** Lists the files of plugins that can change while their versions stay the same. */
  public static final WorkerCommand<Nothing, PluginFiles> PLUGIN_FILES =
      WorkerCommand.of(
          "plugin_files",
          Nothing.SHAPE,
          Shapes.object(
              f -> new PluginFiles(f.key("files", Shapes.STRINGS, PluginFiles::files).required())));

  private PythonCommands() {}

  /** An interpreter. */
  public record Description(
      AbsolutePath executable,
      Identifier implementation,
      String version,
      Identifier abi,
      List<Distribution> distributions,
      List<String> searchPath) {
    public ClientRuntime runtime() {
      return new ClientRuntime(
              executable, implementation, version, abi, distributions, Sha256.SHAPE.example())
          .at(executable);
    }
  }

  /** Absolute paths. */
  public record PluginFiles(List<String> files) {}
}
