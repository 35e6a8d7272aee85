package dev.plumbline.compiler;

import dev.plumbline.compiler.draft.StageFile;
import dev.plumbline.compiler.draft.StageView;
import dev.plumbline.contracts.LocalPath;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Loader;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The files that the user wrote.
 *
 * @param catalog the profile file, or null for the built-in local profile
 * @param neighbours opens the builder, whose name is not known until the run file is read
 */
public record Authored(Source run, @Nullable Source catalog, Neighbours neighbours) {
  /** The run file, or the part of it that is the chosen stage's. */
  public Place root(Options options, Findings findings) {
    Place whole = Loader.authored(run, findings);
    Stage stage = options.stage();
    return stage == null
        ? whole
        : new StageView(StageFile.read(whole, stage.ofRecipe(), new Findings()), stage)
            .root(findings);
  }

  /**
   * A copy that adds each file that it opens to {@code opened}, under the path that the run file
   * gives.
   */
  public Authored recording(Map<String, Source> opened) {
    return new Authored(
        run,
        catalog,
        path -> {
          Opened file = neighbours.open(path);
          if (file instanceof Found(Source source)) {
            opened.put(path.text(), source);
          }
          return file;
        });
  }

  /** Opens a file that the run file names, relative to the run file's folder. */
  @FunctionalInterface
  public interface Neighbours {
    Opened open(LocalPath path);
  }

  /** A file's content, or why there is none. */
  public sealed interface Opened {}

  /** The file could be read. */
  public record Found(Source source) implements Opened {}

  /**
   * The file could not be read.
   *
   * @param reason completes "cannot be read: ..."
   * @param siblings the names of the other files in its folder, one of which the user may have
   *     meant
   */
  public record Missing(String reason, List<String> siblings) implements Opened {}
}
