package dev.plumbline.wire;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows that a builder selects from its seed, with the reader that a job will use.
 *
 * @param files empty unless the seed is a table on disk
 * @param commit the pin of a seed on the Hub
 */
public record CountSeed(
    Preparation preparation, BuilderText builder, List<SeedFile> files, @Nullable String commit) {
  public static final WorkerCommand<CountSeed, Reply> COMMAND =
      WorkerCommand.<CountSeed, Reply>of(
              "count_seed",
              Shapes.object(f ->
                  new CountSeed(
                      f.key("preparation", Preparation.SHAPE, CountSeed::preparation).required(),
                      BuilderText.declare(f, CountSeed::builder),
                      f.key(
                              "files",
                              Shapes.list(SeedFile.SHAPE.named("SeedFile")),
                              CountSeed::files)
                          .required(),
                      f.key("commit", Format.STRING, CountSeed::commit).orNull())),
              Shapes.object(
                  f -> new Reply(f.key("rows", Shapes.LONG_COUNT, Reply::rows).required())))
          .withSecrets();

  /** A selection without rows is a fault. */
  public record Reply(long rows) {}
}
