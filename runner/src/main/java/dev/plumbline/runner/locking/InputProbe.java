package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.compiler.Stage;
import dev.plumbline.config.Deployment;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.launch.HubInput;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.lock.Pin;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.runner.locking.hub.Hub;
import dev.plumbline.runner.project.inputs.LocalModel;
import dev.plumbline.runner.project.inputs.Seed;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.wire.SeedFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** The facts read from the run's models and seed, each under the key of its pin. */
record InputProbe(
    Map<String, Pin> pins,
    Map<String, LockedModel> models,
    Map<String, Long> seedRows,
    List<SeedFile> seedFiles) {

  static final InputProbe NONE = new InputProbe(Map.of(), Map.of(), Map.of(), List.of());

  static InputProbe of(ProbeContext context, @Nullable Stage stage) {
    InputProbe seen =
        new InputProbe(new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), new ArrayList<>());
    context.intent().deployments().forEach(deployment -> seen.model(context, deployment));
    if (stage != null && stage.isOpen()) {
      Stage.Seed seed = requireNonNull(stage.seed());
      seen.pins.put(seed.path().text(), new Pin.Content(seed.pin()));
      seen.seedRows.put(seed.path().text(), seed.rows());
    } else {
      seen.seed(context);
    }
    return seen;
  }

  /**
   * The folder in which the worker may keep the seed as Parquet. Null if the seed is not text, or
   * if nothing may be written.
   */
  @Nullable AbsolutePath convertedSeeds(ProbeContext context) throws RunnerException {
    if (!context.willWriteLock() || seedFiles.stream().noneMatch(SeedFile::isText)) {
      return null;
    }
    Sha256 bundle = Bundle.digest(context.host(), context.cache());
    return context.profile().workspace().convertedSeeds(bundle);
  }

  private void model(ProbeContext context, Located<Deployment> located) {
    Deployment deployment = located.value();
    String key = context.intent().modelKey(deployment);
    Place place = located.at("model");
    Optional<AbsolutePath> path = context.intent().modelPath(deployment);
    if (path.isPresent() && context.canSee(path.get(), "models")) {
      context.inspect(place, () -> pinLocal(context, local(context, located, path.get()), key));
    } else if (deployment.model().path().isEmpty()
        && !pins.containsKey(key)
        && context.findings().isValid(located.at("revision"))) {
      context.inspect(place, () -> remote(context, deployment, key));
    }
  }

  /** An unchanged model keeps its pin and its sizes, since the run's id depends on both. */
  private Pin pinLocal(ProbeContext context, LocalModel model, String key) throws RunnerException {
    Pin stored = context.previous().map(Lock::pins).map(all -> all.get(key)).orElse(null);
    Pin pin =
        new Pin.Content(
            model.pin(
                stored instanceof Pin.Content(Sha256 digest) ? digest : null, context.cache()));
    LockedModel sizes = model.contents(context.cache()).model();
    pins.put(key, pin);
    models.put(
        key,
        context
            .previous()
            .filter(_ -> pin.equals(stored))
            .map(Lock::models)
            .map(all -> all.get(key))
            .filter(known -> known.type() != null)
            .orElse(sizes));
    return pin;
  }

  private static LocalModel local(
      ProbeContext context, Located<Deployment> deployment, AbsolutePath path)
      throws RunnerException {
    context.progress().accept("reading " + path);
    LocalModel model = LocalModel.at(Path.of(path.text()));
    ServerKind kind = ServerKind.of(deployment.value().server());
    if (context.findings().isValid(deployment.at("server", "type"))) {
      model.requireLoadableBy(kind);
    }

    if (context.profile().usesContainers()
        && context.findings().isValid(context.intent().profile().at("container_mounts"))) {
      new ContainerView(context.profile().containerMounts()).requireVisible(model.files());
    }
    if (model.isWeightless() && kind.modelForm() == ServerKind.ModelForm.FOLDER) {
      context
          .findings()
          .report(
              Code.MODEL_WEIGHTLESS,
              deployment.at("model"),
              "`{}` has no weight files, so its fit is judged from `config.json` alone",
              path)
          .help("download the weights before you submit");
    }
    return model;
  }

  private Pin remote(ProbeContext context, Deployment deployment, String key)
      throws RunnerException {
    String name = deployment.model().text();
    ServerKind kind = ServerKind.of(deployment.server());
    if (kind.modelForm() == ServerKind.ModelForm.GGUF_FILE) {
      throw RunnerException.of(
              Code.MODEL_FILES, "{} cannot be pinned to one commit of a Hub model", kind.name())
          .help("download its `.gguf` file, and give that path");
    }
    Hub hub = new Hub(context.host());
    context.progress().accept("asking the Hub about " + name);
    Optional<Pin.Commit> kept = keptCommit(context, key);
    Pin.Commit commit =
        kept.isPresent()
            ? kept.get()
            : hub.commit(
                new Hub.Repository("model", name),
                key.equals(name) ? "main" : key.substring(name.length() + 1));
    Optional<LockedModel> model =
        kept.flatMap(_ -> context.previous())
            .map(Lock::models)
            .map(all -> all.get(key))
            .filter(known -> known.type() != null);
    models.put(key, model.isPresent() ? model.get() : hub.model(name, commit));
    pins.put(key, commit);
    return commit;
  }

  private void seed(ProbeContext context) {
    Intent intent = context.intent();
    if (!context.findings().isValid(intent.seedPathPlace())) {
      return;
    }
    Located<AbsolutePath> onDisk = intent.seedOnDisk().orElse(null);
    if (onDisk != null && context.canSee(onDisk.value(), "the seed")) {
      Path path = Path.of(onDisk.value().text());
      context.progress().accept("reading " + path);
      Builder builder = requireNonNullElse(intent.builder(), new Builder(Place.nowhere()));
      context
          .inspect(onDisk.place(), () -> Seed.of(path, builder, context.cache()))
          .ifPresent(seed -> {
            pins.put(onDisk.value().text(), new Pin.Content(seed.pin()));
            seed.rows().ifPresent(rows -> seedRows.put(onDisk.value().text(), rows));
            seedFiles.addAll(seed.tables());
            seed.tables().stream()
                .filter(table -> table.csv() != null && table.csv().hasTitle())
                .limit(1)
                .forEach(table -> warnOfTitle(table, onDisk.place(), context));
          });
    }
    intent
        .buildersOwnSeed()
        .filter(_ -> !requireNonNull(intent.builder()).seedIsOnDisk())
        .ifPresent(seed ->
            context
                .inspect(seed.place(), () -> hubSeed(context, seed.value()))
                .ifPresent(commit -> pins.put(seed.value(), commit)));
  }

  private static void warnOfTitle(SeedFile table, Place place, ProbeContext context) {
    context
        .findings()
        .report(
            Code.SEED_DOUBTFUL,
            place,
            "line {} of `{}` is taken as its header, and the text above it as a title",
            requireNonNull(table.csv()).headerLines(),
            table.path())
        .help("remove the title; or, if the file has one column, put its values in quotes");
  }

  private static Pin.Commit hubSeed(ProbeContext context, String path) throws RunnerException {
    Matcher parts = HubInput.SEED.matcher(path);
    if (!parts.matches()) {
      throw RunnerException.of(
              Code.SEED_FILE, "this seed is neither on disk nor on the Hub, so it cannot be pinned")
          .help("write `datasets/OWNER/NAME/FILES` for the Hub, or save it as a file");
    }
    Optional<Pin.Commit> kept = keptCommit(context, path);
    return kept.isPresent()
        ? kept.get()
        : new Hub(context.host())
            .commit(
                new Hub.Repository("dataset", parts.group(1)),
                requireNonNullElse(parts.group(2), "main"));
  }

  private static Optional<Pin.Commit> keptCommit(ProbeContext context, String key) {
    return context
        .previous()
        .map(Lock::pins)
        .map(pins -> pins.get(key))
        .filter(Pin.Commit.class::isInstance)
        .map(Pin.Commit.class::cast);
  }
}
