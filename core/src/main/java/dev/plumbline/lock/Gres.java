package dev.plumbline.lock;

import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An amount of one of Slurm's generic resources, which a node has or a job asks for. */
public record Gres(String name, @Nullable String type, long count) {
  public static final String GPU = "gpu";

  private static final Pattern COUNT =
      Pattern.compile("([0-9]{1,15})([KMGTP]?)", Pattern.CASE_INSENSITIVE);

  static final Shape<Gres> SHAPE =
      Shapes.object(f ->
          new Gres(
              f.key("name", Format.TEXT, Gres::name).required(),
              f.key("type", Format.TEXT, Gres::type).orOmit(),
              f.key("count", Shapes.LONG_INDEX, Gres::count).required()));

  /** From {@code name[:type][:count]}. */
  public static Gres parse(String text) {
    List<String> parts = new ArrayList<>(List.of(text.split(":", -1)));
    parts.subList(1, parts.size()).remove("no_consume");
    OptionalLong count = parts.size() > 1 ? amount(parts.getLast()) : OptionalLong.empty();
    int names = parts.size() - (count.isPresent() ? 1 : 0);
    return new Gres(parts.getFirst(), names > 1 ? parts.get(1) : null, count.orElse(1));
  }

  /** A number with one of Slurm's binary suffixes, or none. */
  public static OptionalLong amount(String text) {
    Matcher count = COUNT.matcher(text);
    if (!count.matches()) {
      return OptionalLong.empty();
    }
    int power =
        count.group(2).isEmpty() ? 0 : 1 + "KMGTP".indexOf(count.group(2).toUpperCase(Locale.ROOT));
    return OptionalLong.of((long) Math.scalb(Double.parseDouble(count.group(1)), 10 * power));
  }

  /** As Slurm's limits name it, without the {@code gres/}. */
  public String label() {
    return type == null ? name : name + ":" + type;
  }
}
