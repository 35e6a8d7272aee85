package dev.plumbline.lock;

import dev.plumbline.config.ImageReference;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Strictness;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The images that a workspace knows by name. data-designer-slurm reads and writes the same file.
 */
public record ImageRegistry(List<Entry> images) {
  public static final ImageRegistry EMPTY = new ImageRegistry(List.of());

  public static final Shape<ImageRegistry> SHAPE =
      Shapes.object(f -> {
        f.version();
        return new ImageRegistry(
            f.key("images", Shapes.list(Entry.SHAPE), ImageRegistry::images).orEmpty());
      });

  public ImageRegistry without(Identifier name) {
    return new ImageRegistry(images.stream().filter(entry -> !entry.name.equals(name)).toList());
  }

  public ImageRegistry with(Entry added) {
    return new ImageRegistry(
        Stream.concat(without(added.name).images.stream(), Stream.of(added))
            .sorted(Comparator.comparing(entry -> entry.name.text()))
            .toList());
  }

  /**
   * One image.
   *
   * @param inspection kept as untyped JSON, since DDS also registers client images, which have
   *     other facts
   */
  public record Entry(
      Identifier name,
      AbsolutePath path,
      Sha256 sha256,
      @Nullable Sha256 sourceDigest,
      Node.Mapping inspection) {
    public static final Shape<Entry> SHAPE = Shapes.object(Entry::declare);

    public static Entry of(Identifier name, LockedImage image, @Nullable Sha256 sourceDigest) {
      return new Entry(
          name,
          image.path(),
          image.sha256(),
          sourceDigest,
          (Node.Mapping) LockedImage.Inspection.SHAPE.write(image.inspection()));
    }

    public boolean isNamedBy(ImageReference reference) {
      return name.equals(reference.name()) || path.equals(reference.path());
    }

    /** One of the facts that were found inside, such as {@code kind}. */
    public Optional<String> fact(String key) {
      return Optional.ofNullable(inspection.get("inspection")).map(facts -> facts.string(key));
    }

    /** Converts the entry of a server image. {@code place} is the place of this entry. */
    public LockedImage locked(Place place, Findings findings) {
      return new LockedImage(
          path,
          sha256,
          LockedImage.Inspection.SHAPE
              .read(place.at("inspection"), Strictness.AUTHORED, findings)
              .value());
    }

    private static Entry declare(Fields<Entry> f) {
      f.version();
      return new Entry(
          f.key("name", Identifier.SHAPE, Entry::name).required(),
          f.key("path", AbsolutePath.SHAPE, Entry::path).required(),
          f.key("sqsh_sha256", Sha256.SHAPE, Entry::sha256).required(),
          f.key("source_oci_digest", Sha256.SHAPE, Entry::sourceDigest).orNull(),
          f.key("inspection", Shapes.ANY_OBJECT, Entry::inspection).required());
    }
  }
}
