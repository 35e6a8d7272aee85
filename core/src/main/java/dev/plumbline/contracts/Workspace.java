package dev.plumbline.contracts;

import java.util.List;

/** Where things lie in a profile's workspace. */
public record Workspace(AbsolutePath root) {
  public AbsolutePath runtime() {
    return root.resolve("runtime");
  }

  public AbsolutePath managedAssets() {
    return root.resolve("managed-assets");
  }

  /** The folders that hold the tool's own files, and so can hold nobody else's. */
  public List<AbsolutePath> reserved() {
    return List.of(
        root.resolve("images"), runtime(), root.resolve("benchmarks"), root.resolve("runs"));
  }

  public RunFolder run(RunId id) {
    return new RunFolder(root.resolve("runs/" + id));
  }
}
