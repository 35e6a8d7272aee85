package dev.plumbline.plan;

import dev.plumbline.config.Deployment;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.text.Characters;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Where a run's external servers are at present. No plan holds them, so a server can move while the
 * run stays the same.
 *
 * @param byAlias the URLs of each external deployment, by its {@code model_alias}
 */
public record Addresses(Map<String, List<String>> byAlias) {
  public static final Addresses NONE = new Addresses(Map.of());

  public static final Shape<Addresses> SHAPE =
      Shapes.map(Format.STRING, Shapes.nonEmptyList(Format.TEXT))
          .as(Addresses::new, Addresses::byAlias);

  public static Addresses in(List<Deployment> runFile) {
    Map<String, List<String>> byAlias = new TreeMap<>(Characters.CODE_POINT_ORDER);
    for (Deployment deployment : runFile) {
      if (deployment.server().urls() != null) {
        byAlias.put(deployment.modelAlias(), deployment.server().urls());
      }
    }
    return new Addresses(Collections.unmodifiableMap(byAlias));
  }

  public List<String> of(Deployment deployment) {
    return byAlias.getOrDefault(deployment.modelAlias(), List.of());
  }

  /** People give an address with or without {@code /v1}. This is the part before it. */
  public static String root(String url) {
    return url.replaceFirst("(?<!/)(/v1)?/*$", "");
  }
}
