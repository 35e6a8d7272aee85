package dev.plumbline.wire;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Downloads files of one commit on the Hub into the cache, and reports its {@link
 * FromWorker.Progress}.
 *
 * @param pattern for a seed, which of the repository's files it is
 * @param endpoint a seed's own Hub, or null
 * @param token a seed's own token or the name of its variable, or null
 */
public record Download(
    Part part,
    String name,
    String revision,
    String commit,
    String pattern,
    String cache,
    @Nullable String endpoint,
    @Nullable String token) {
  public static final WorkerCommand<Download, Reply> COMMAND =
      WorkerCommand.of(
          "download",
          Shapes.object(f ->
              new Download(
                  f.key("part", Shapes.choice(Part.values()), Download::part).required(),
                  f.key("name", Format.STRING, Download::name).required(),
                  f.key("revision", Format.STRING, Download::revision).required(),
                  f.key("commit", Format.STRING, Download::commit).required(),
                  f.key("pattern", Format.STRING, Download::pattern).required(),
                  f.key("cache", Format.STRING, Download::cache).required(),
                  f.key("endpoint", Format.STRING, Download::endpoint).orNull(),
                  f.key("token", Format.STRING, Download::token).orNull())),
          Shapes.object(f ->
              new Reply(
                  f.key("files", Shapes.STRINGS, Reply::files).required(),
                  f.key("needed", Shapes.LONG_INDEX, Reply::needed).required(),
                  f.key("free", Shapes.LONG_INDEX, Reply::free).required())));

  /** Which files of a repository are needed. */
  public enum Part {
    MODEL,
    /** All but the weights, for a tokenizer or a model's code. */
    SETTINGS,
    SEED
  }

  /** Nothing is downloaded if more bytes are {@code needed} than the disk has {@code free}. */
  public record Reply(List<String> files, long needed, long free) {}
}
