package dev.plumbline.plan;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Which catalog a profile came from, and what picked it. */
public record Selection(
    Reason reason,
    @Nullable Identifier clusterName,
    @Nullable String matchedPattern,
    @Nullable AbsolutePath catalogPath,
    @Nullable Sha256 catalogSha256) {

  /** For a profile that is in no catalog, such as the built-in one. */
  public static final Selection INJECTED = new Selection(Reason.INJECTED, null, null, null, null);

  /** What picked a profile. */
  public enum Reason {
    EXPLICIT,
    HOSTNAME,
    DEFAULT,
    INJECTED
  }

  private static final Shape<Reason> REASON = Shapes.choice(Reason.values());

  static <R> Selection declare(Fields<R> f, Function<R, Selection> in) {
    return new Selection(
        f.key("selection_source", REASON, in.andThen(Selection::reason)).required(),
        f.key("cluster_name", Identifier.SHAPE, in.andThen(Selection::clusterName)).orNull(),
        f.key("matched_pattern", Format.TEXT, in.andThen(Selection::matchedPattern))
            .doc("Set exactly when a host name selected it.")
            .orNull(),
        f.key("catalog_path", AbsolutePath.SHAPE, in.andThen(Selection::catalogPath)).orNull(),
        f.key("catalog_sha256", Sha256.SHAPE, in.andThen(Selection::catalogSha256)).orNull());
  }
}
