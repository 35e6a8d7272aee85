package dev.plumbline.contracts;

import java.util.List;

/** The paths inside a profile's workspace. */
public record Workspace(AbsolutePath root) {
  public AbsolutePath runtime() {
    return root.resolve("runtime");
  }

  public AbsolutePath bundle(Sha256 digest) {
    return runtime().resolve(digest + ".tar.gz");
  }

  /** Where a locked wheel is stored for the runs that need it. */
  public AbsolutePath wheel(Sha256 digest, String file) {
    return runtime().resolve("wheels/" + digest + "/" + file);
  }

  /** Where a file that plans refer to by digest is stored for their runs. */
  public AbsolutePath document(Sha256 digest) {
    return runtime().resolve("documents/" + digest + ".json");
  }

  /** Where a table that a recipe has made is stored, under its digest. */
  public AbsolutePath seeds() {
    return root.resolve("seeds");
  }

  /** Where CSV and JSON seeds are kept as Parquet. The files can be made again. */
  public AbsolutePath convertedSeeds() {
    return runtime().resolve("seeds");
  }

  /** Each build has its own, since another build may give a column another type. */
  public AbsolutePath convertedSeeds(Sha256 bundle) {
    return convertedSeeds().resolve(bundle.hex());
  }

  public AbsolutePath images() {
    return root.resolve("images");
  }

  public AbsolutePath imageRegistry() {
    return images().resolve("registry.yaml");
  }

  public AbsolutePath runs() {
    return root.resolve("runs");
  }

  public AbsolutePath workflows() {
    return root.resolve("workflows");
  }

  public AbsolutePath previews() {
    return root.resolve("previews");
  }

  /** Where the servers' compile caches are saved between jobs. */
  public AbsolutePath serverCaches() {
    return runtime().resolve("caches");
  }

  public AbsolutePath benchmarks() {
    return root.resolve("benchmarks");
  }

  public AbsolutePath managedAssets() {
    return root.resolve("managed-assets");
  }

  /** The folders that are reserved for Plumbline's own files. */
  public List<AbsolutePath> reserved() {
    return List.of(images(), runtime(), benchmarks(), runs());
  }

  public RunFolder run(RunId id) {
    return new RunFolder(root.resolve("runs/" + id));
  }
}
