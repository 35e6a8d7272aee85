package dev.plumbline.lock;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/**
 * The rows that a builder selects from a seed that only its reader can count. The builder may be
 * edited after the lock, so the count says which {@code seed_config} it describes.
 */
public record CountedSeed(Sha256 configSha256, long rows) {
  static final Shape<CountedSeed> SHAPE =
      Shapes.object(f ->
          new CountedSeed(
              f.key("config_sha256", Sha256.SHAPE, CountedSeed::configSha256)
                  .doc("The digest of the builder's `seed_config`.")
                  .required(),
              f.key("rows", Shapes.LONG_COUNT, CountedSeed::rows).required()));
}
