package dev.plumbline.config;

import dev.plumbline.document.Node;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a run file says of the requests that each job keeps open. */
public sealed interface ModelConcurrency {
  Shape<ModelConcurrency> SHAPE =
      Shapes.valueOrWord(
          "a number, for all aliases or as in `{writer: 64}`",
          List.of(
              new Shapes.Form<>(
                  Node.Mapping.class::isInstance,
                  Variant.of(
                      ByAlias.class,
                      Shapes.map(Format.STRING, Requests.SHAPE).as(ByAlias::new, ByAlias::listed))),
              new Shapes.Form<>(Node.Int.class::isInstance, Variant.of(Fixed.class, Fixed.COUNT))),
          Variant.of(Word.class, Shapes.choice(Word.values()), "auto"));

  /** The setting for one alias, or the same for all. */
  sealed interface Requests extends ModelConcurrency {
    Shape<Requests> SHAPE =
        Shapes.countOrWord(
            Variant.of(Fixed.class, Fixed.COUNT),
            Variant.of(Word.class, Shapes.choice(Word.values()), "auto"));
  }

  /** An explicit number. */
  record Fixed(int count) implements Requests {
    private static final Shape<Fixed> COUNT = Shapes.COUNT.as(Fixed::new, Fixed::count);

    @Override
    public Map<String, Requests> listed() {
      return Map.of();
    }

    @Override
    public Optional<Requests> of(String alias) {
      return Optional.of(this);
    }

    @Override
    public boolean isAuto(String alias) {
      return false;
    }
  }

  /** The job finds the number while it runs. */
  enum Word implements Requests {
    AUTO;

    @Override
    public Map<String, Requests> listed() {
      return Map.of();
    }

    @Override
    public Optional<Requests> of(String alias) {
      return Optional.of(this);
    }

    @Override
    public boolean isAuto(String alias) {
      return true;
    }
  }

  /** An alias that is not listed keeps the builder's setting. */
  record ByAlias(Map<String, Requests> listed) implements ModelConcurrency {
    @Override
    public Optional<Requests> of(String alias) {
      return Optional.ofNullable(listed.get(alias));
    }

    @Override
    public boolean isAuto(String alias) {
      return listed.get(alias) == Word.AUTO;
    }
  }

  /** Without the settings of other aliases. */
  static ModelConcurrency among(ModelConcurrency all, Collection<String> aliases) {
    Map<String, Requests> own = new LinkedHashMap<>(all.listed());
    return own.keySet().retainAll(aliases) ? new ByAlias(own) : all;
  }

  /** The aliases that the run file names. */
  Map<String, Requests> listed();

  /** Empty if the builder's setting applies. */
  Optional<Requests> of(String alias);

  boolean isAuto(String alias);
}
