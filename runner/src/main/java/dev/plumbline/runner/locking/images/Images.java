package dev.plumbline.runner.locking.images;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.config.ImageReference;
import dev.plumbline.config.Profile;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.lock.ImageRegistry;
import dev.plumbline.lock.LockedImage;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.runner.system.YamlText;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Strictness;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A workspace's image registry. */
public record Images(Host host, Profile profile, ResultCache cache) {
  private static final Identifier INSPECTOR = new Identifier("inspector-1");

  /** A registry that does not exist yet is an empty one. */
  public static Located<ImageRegistry> read(Host host, Workspace workspace, Findings findings) {
    Path file = Path.of(workspace.imageRegistry().text());
    if (Reads.isMissing(file)) {
      return new Located<>(ImageRegistry.EMPTY, Place.nowhere());
    }
    Result<Source> source = Sources.readRegular(host, file, Limits.FILE);
    source.diagnostics().forEach(findings::add);
    Place root =
        source
            .value()
            .map(text -> Loader.authored(text, findings))
            .orElseGet(() -> Loader.unread(file.toString(), findings));
    return ImageRegistry.SHAPE.read(root, Strictness.AUTHORED, findings);
  }

  public Result<ImageRegistry> list() {
    Findings findings = new Findings();
    Located<ImageRegistry> registry = read(host, profile.workspace(), findings);
    return findings.result(registry::value);
  }

  public Result<ImageRegistry.Entry> find(String name) {
    return list()
        .then(registry ->
            RunnerException.catching(
                "",
                () ->
                    registry.images().stream()
                        .filter(entry -> entry.name().text().equals(name))
                        .findFirst()
                        .orElseThrow(() -> unknown(name, registry))));
  }

  public static RunnerException unknown(String name, ImageRegistry registry) {
    List<String> names = registry.images().stream().map(entry -> entry.name().text()).toList();
    boolean isPath = name.startsWith("/");
    return RunnerException.of(Code.IMAGE_UNKNOWN, "no image is registered as `{}`", name)
        .help(
            "{}",
            isPath
                ? "register it with `plumb image add " + name + "`"
                : Spelling.didYouMean(name, names)
                    .orElse(
                        (names.isEmpty() ? "" : "use " + Words.or(Words.quoted(names)) + ", or ")
                            + "register it with `plumb image add SOURCE --name "
                            + name
                            + "`"));
  }

  /**
   * Registers a file, or imports an OCI image and registers that.
   *
   * @param declared what the image contains, if the image should not be started to find out
   */
  public Result<ImageRegistry.Entry> add(
      ImageSource source,
      Identifier name,
      boolean replace,
      LockedImage.@Nullable Serving declared,
      Consumer<String> progress) {
    return list()
        .then(before ->
            RunnerException.catching(
                "",
                () -> {
                  requireFree(name, replace, before);
                  return ImageRegistry.Entry.of(
                      name, fetch(source, name, declared, progress), source.digest().orElse(null));
                }))
        // An import takes long, and others may have changed the registry meanwhile.
        .then(entry ->
            change(
                    registry -> {
                      requireFree(name, replace, registry);
                      return replacing(registry, entry);
                    })
                .map(_ -> entry));
  }

  /** {@code deleteFile} removes an imported file that no other name refers to. */
  public Result<ImageRegistry.Entry> remove(String name, boolean deleteFile) {
    return find(name)
        .then(entry -> {
          Path file = Path.of(entry.path().text());
          if (deleteFile && !file.startsWith(artifacts())) {
            return Result.refused(
                RunnerException.of(
                        Code.IMAGE_REFUSED,
                        "`{}` was not imported, so it is not ours to delete",
                        file)
                    .help("leave out `--delete-artifact`")
                    .toDiagnostic(""));
          }
          return change(registry -> registry.without(entry.name()))
              .then(left ->
                  RunnerException.catching(
                      "",
                      () -> {
                        try {
                          if (deleteFile
                              && left.images().stream()
                                  .noneMatch(other -> other.path().equals(entry.path()))) {
                            Files.deleteIfExists(file);
                          }
                          return entry;
                        } catch (IOException failure) {
                          throw RunnerException.unwritable(file, failure);
                        }
                      }));
        });
  }

  private static void requireFree(Identifier name, boolean replace, ImageRegistry registry)
      throws RunnerException {
    if (!replace && !registry.without(name).equals(registry)) {
      throw RunnerException.of(Code.IMAGE_REFUSED, "there is already an image named `{}`", name)
          .help("give another `--name`, or `--replace`");
    }
  }

  /** All the names of one file must agree on its facts. */
  private static ImageRegistry replacing(ImageRegistry registry, ImageRegistry.Entry added) {
    return registry.images().stream()
        .filter(other -> other.path().equals(added.path()))
        .map(other ->
            new ImageRegistry.Entry(
                other.name(),
                added.path(),
                added.sha256(),
                added.sourceDigest(),
                added.inspection()))
        .reduce(registry.with(added), ImageRegistry::with, (_, last) -> last);
  }

  private LockedImage fetch(
      ImageSource source,
      Identifier name,
      LockedImage.@Nullable Serving declared,
      Consumer<String> progress)
      throws RunnerException {
    ImageTools tools = new ImageTools(host, profile);
    try (Folders.Scratch scratch = Folders.Scratch.in(artifacts())) {
      Path file;
      if (source instanceof ImageSource.Reference reference) {
        progress.accept("importing " + reference.text());
        file = tools.pull(reference, scratch.path());
      } else {
        file = ((ImageSource.File) source).path();
        if (ImageReference.isSif(file.toString())
            && profile.runtime() == Profile.ContainerRuntime.ENROOT) {
          throw RunnerException.of(Code.IMAGE_REFUSED, "Enroot cannot run a `.sif` file")
              .help("set the profile's `container_runtime` to `apptainer`");
        }
      }
      progress.accept("hashing the image");
      Sha256 digest = cache.digest(file, Code.INPUT_MISSING);

      if (source instanceof ImageSource.Reference) {
        Path target = artifacts().resolve(name + "-" + digest + tools.suffix());
        AtomicFile.moveIntoPlace(file, target);
        file = target;
      }
      progress.accept("looking inside the image");
      LockedImage.Serving serving;
      try {
        serving = declared != null ? declared : tools.inspect(file, scratch.path());
      } catch (RunnerException exception) {
        throw source instanceof ImageSource.Reference
            ? exception.withMoreHelp(
                "; the import is kept, so continue with `plumb image add {} --name {}`", file, name)
            : exception;
      }
      return new LockedImage(
          new AbsolutePath(file.toString()),
          digest,
          new LockedImage.Inspection(INSPECTOR, digest, serving));
    } catch (IOException failure) {
      throw RunnerException.unwritable(artifacts(), failure);
    }
  }

  private Result<ImageRegistry> change(Parallel.Step<ImageRegistry, ImageRegistry> edit) {
    Path file = Path.of(profile.workspace().imageRegistry().text());
    return RunnerException.catching(
        "",
        () -> {
          try (EditLock _ = EditLock.at(file)) {
            ImageRegistry registry = edit.apply(RunnerException.valueOrThrow(list()));
            byte[] bytes = YamlText.of(ImageRegistry.SHAPE.write(registry)).getBytes(UTF_8);
            AtomicFile.replace(file, bytes);
            return registry;
          } catch (IOException failure) {
            throw RunnerException.unwritable(file, failure);
          }
        });
  }

  private Path artifacts() {
    return Path.of(profile.workspace().images().text(), "artifacts");
  }
}
