package dev.plumbline.lock;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;

/** The content identity of a model or seed, which a job checks before it uses one. */
public sealed interface Pin {
  Shape<Pin> SHAPE =
      Shapes.either(
          node ->
              node instanceof Node.Mapping pin
                  && pin.entries().stream().noneMatch(entry -> entry.name().startsWith("sha")),
          Variant.of(Commit.class, Commit.SHAPE),
          Variant.of(Content.class, Content.SHAPE));
  Shape<Map<String, Pin>> BY_INPUT = Shapes.map(Format.TEXT, SHAPE);

  /** For something on the Hub. */
  record Commit(String commit) implements Pin {
    public static final Format FORMAT =
        Format.of("a commit: 40 hex digits in lower case", "0".repeat(40)).matching("[0-9a-f]{40}");
    static final Shape<Commit> SHAPE =
        Shapes.object(f ->
            new Commit(f.key("commit", FORMAT, Commit::commit).doc("For a Hub name.").required()));

    public Commit {
      FORMAT.require(commit);
    }
  }

  /** For something on disk. */
  record Content(Sha256 sha256) implements Pin {
    /** The digest of several files, by their paths in their folder. */
    public static Sha256 digestOf(List<String> names, List<Sha256> digests) {
      MessageDigest all = Sha256.newDigest();
      for (int i = 0; i < names.size(); i++) {
        all.update((names.get(i) + "\0" + digests.get(i) + "\0").getBytes(UTF_8));
      }
      return Sha256.of(all);
    }

    static final Shape<Content> SHAPE =
        Shapes.object(f ->
            new Content(
                f.key("sha256", Sha256.SHAPE, Content::sha256).doc("For a path.").required()));
  }
}
