package dev.plumbline.lock;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A user's access to one account, in one partition or in all. */
public record Association(
    String account,
    @Nullable String partition,
    List<String> qos,
    @Nullable String defaultQos,
    List<Limit> limits) {

  static final Shape<Association> SHAPE = Shapes.object(Association::declare);

  /** The QOS of a job that names none. */
  public String impliedQos() {
    return defaultQos != null ? defaultQos : qos.size() == 1 ? qos.getFirst() : "normal";
  }

  private static Association declare(Fields<Association> f) {
    return new Association(
        f.key("account", Format.TEXT, Association::account).required(),
        f.key("partition", Format.TEXT, Association::partition).orOmit(),
        f.key("qos", Shapes.list(Format.TEXT), Association::qos).orEmpty(),
        f.key("default_qos", Format.TEXT, Association::defaultQos).orOmit(),
        f.key("limits", Shapes.list(Limit.SHAPE), Association::limits).orEmpty());
  }
}
