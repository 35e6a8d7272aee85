package dev.plumbline.runner.locking.images;

import dev.plumbline.config.ImageReference;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.runner.system.Host;
import java.nio.file.Path;
import java.util.Optional;

/** Where an image comes from. */
public sealed interface ImageSource {
  /** A name for the image, which may not be valid. */
  String suggestedName();

  /** The digest of the OCI image, if the source states it. */
  default Optional<Sha256> digest() {
    return Optional.empty();
  }

  /** Empty if the text is neither the path of an image file nor an OCI reference. */
  static Optional<ImageSource> parse(String text, Host host) {
    if (ImageReference.isImageFile(text)) {
      Path path = host.resolve(Path.of(text)).normalize();
      return AbsolutePath.FORMAT.accepts(path.toString())
          ? Optional.of(new File(path))
          : Optional.empty();
    }
    String reference = text.replaceFirst("^docker://", "").replace('#', '/');
    return reference.matches("[A-Za-z0-9][\\w.:-]*(/[\\w.-]+)*(:[\\w.-]+)?(@sha256:[0-9a-f]{64})?")
        ? Optional.of(new Reference(reference))
        : Optional.empty();
  }

  /** A file, which stays where it is. */
  record File(Path path) implements ImageSource {
    @Override
    public String suggestedName() {
      return String.valueOf(path.getFileName()).replaceFirst("\\.[^.]*$", "");
    }
  }

  /** An image in a registry, such as {@code vllm/vllm-openai:v0.22.0}. */
  record Reference(String text) implements ImageSource {
    @Override
    public String suggestedName() {
      return text.substring(text.lastIndexOf('/') + 1).replaceFirst("@.*", "").replace(':', '-');
    }

    @Override
    public Optional<Sha256> digest() {
      return text.contains("@")
          ? Optional.of(new Sha256(text.substring(text.lastIndexOf(':') + 1)))
          : Optional.empty();
    }

    /** Enroot separates a registry's host from the rest with {@code #}. */
    String forEnroot() {
      return "docker://" + text.replaceFirst("^([^/]*[.:][^/]*|localhost)/", "$1#");
    }
  }
}
