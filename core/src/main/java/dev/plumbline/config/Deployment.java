package dev.plumbline.config;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The servers of one model in each job. */
public record Deployment(
    String modelAlias,
    List<String> alsoServes,
    Model model,
    @Nullable String revision,
    @Nullable String servedModelName,
    Server server,
    Resources resources,
    Topology topology) {

  private static final Format REVISION =
      Format.WORD
          .describedAs("a branch, tag or commit", "main")
          .where(text -> !text.startsWith("-"))
          .takingNumbers();
  public static final Shape<Deployment> SHAPE = Shapes.object(Deployment::declare);

  /**
   * The key of the model's pin, unless the model is a relative path. DDS users pass the revision as
   * a server argument.
   */
  public String pinKey() {
    Optional<String> wanted = Optional.ofNullable(revision).or(() -> server.value("--revision"));
    return model.text()
        + wanted.filter(_ -> model.path().isEmpty()).map(name -> "@" + name).orElse("");
  }

  /** All the aliases that its servers answer, with {@code modelAlias} first. */
  public List<String> aliases() {
    return Stream.concat(Stream.of(modelAlias), alsoServes.stream()).toList();
  }

  public boolean serves(String alias) {
    return modelAlias.equals(alias) || alsoServes.contains(alias);
  }

  /** Without its other aliases. Empty if it serves none of these. */
  public Optional<Deployment> serving(Collection<String> wanted) {
    List<String> left = aliases().stream().filter(wanted::contains).toList();
    return left.stream()
        .findFirst()
        .map(first ->
            new Deployment(
                first,
                left.subList(1, left.size()),
                model,
                revision,
                servedModelName,
                server,
                resources,
                topology));
  }

  /** Whether someone else starts its servers. */
  public boolean isExternal() {
    return server.isExternal();
  }

  /** The model name that requests use. */
  public String nameInRequests() {
    return requireNonNullElse(servedModelName, model.text());
  }

  /** As a plan keeps it: an external server may move, and the run stays the same. */
  public Deployment withoutUrls() {
    return new Deployment(
        modelAlias,
        alsoServes,
        model,
        revision,
        servedModelName,
        server.withoutUrls(),
        resources,
        topology);
  }

  private static Deployment declare(Fields<Deployment> f) {
    return new Deployment(
        f.key(
                "model_alias",
                Format.STRING.describedAs("a string", "writer"),
                Deployment::modelAlias)
            .doc("The alias that it serves, from the builder's `model_configs`.")
            .required(),
        f.key("also_serves", Shapes.list(Format.TEXT), Deployment::alsoServes)
            .doc(
                "Further aliases for the same servers. Each keeps its own parameters, and all share the concurrency of `model_alias`.")
            .omitIf(List.of()),
        f.key("model", Model.SHAPE, Deployment::model)
            .doc("A Hub name, an absolute path, or a path that starts with `./`.")
            .required(),
        f.key("revision", REVISION, Deployment::revision)
            .doc("The revision of a Hub model.")
            .orOmit(),
        f.key("served_model_name", Format.TEXT, Deployment::servedModelName)
            .doc("The model name that requests use. Default: the value of `model`.")
            .orNull(),
        f.key("server", Server.SHAPE, Deployment::server)
            .doc("The program that serves it.")
            .required(),
        f.key("resources", Resources.SHAPE, Deployment::resources)
            .doc("Its nodes and GPUs.")
            .orEmpty(),
        f.key("topology", Topology.SHAPE, Deployment::topology)
            .doc(
                "The size of one replica. The deployment runs as many replicas as fit in `resources`.")
            .orEmpty());
  }
}
