package dev.plumbline.runner.probe;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.ServerType;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.lock.Pin;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.Intent;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.inputs.Hub;
import dev.plumbline.runner.inputs.LocalModel;
import dev.plumbline.runner.inputs.Seed;
import dev.plumbline.runner.inputs.SeedFile;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What was seen of the run's models and seed, each under the key of its pin. */
record InputProbe(
    Map<String, Pin> pins,
    Map<String, LockedModel> models,
    Map<String, Long> seedRows,
    List<SeedFile> seedFiles) {
  private static final Pattern HUB_SEED =
      Pattern.compile("(?:hf://)?datasets/([^/@]+/[^/@]+)(?:@([^/]+))?(?:/.*)?");

  static InputProbe of(Visit visit) {
    InputProbe seen =
        new InputProbe(new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), new ArrayList<>());
    visit.intent().deployments().forEach(deployment -> seen.model(visit, deployment));
    seen.seed(visit);
    return seen;
  }

  private void model(Visit visit, Located<Deployment> located) {
    Deployment deployment = located.value();
    String key = visit.intent().modelKey(deployment);
    Place place = located.at("model");
    Optional<AbsolutePath> path = visit.intent().modelPath(deployment);
    if (path.isPresent() && visit.sees(path.get(), "models")) {
      visit
          .look(place, () -> local(visit, located, path.get()))
          .ifPresent(contents -> {
            pins.put(key, new Pin.Content(contents.pin()));
            models.put(key, contents.model());
          });
    } else if (deployment.model().path().isEmpty()
        && !pins.containsKey(key)
        && visit.findings().trusts(located.at("revision"))) {
      visit.look(place, () -> remote(visit, deployment, key));
    }
  }

  private static LocalModel.Contents local(
      Visit visit, Located<Deployment> deployment, AbsolutePath path) throws Obstacle {
    visit.progress().accept("reading " + path);
    LocalModel model = LocalModel.at(Path.of(path.text()));
    if (visit.findings().trusts(deployment.at("server", "type"))) {
      model.suit(deployment.value().server().type());
    }
    LocalModel.Contents contents = model.contents(visit.memo());
    if (visit.profile().usesContainers()
        && visit.findings().trusts(visit.intent().profile().at("container_mounts"))) {
      new ContainerView(visit.profile().containerMounts()).requireVisible(model.files());
    }
    if (model.isWeightless() && deployment.value().server().type() == ServerType.VLLM) {
      visit
          .findings()
          .report(
              Code.MODEL_WEIGHTLESS,
              deployment.at("model"),
              "`{}` has no weight files, so its fit is judged from `config.json` alone",
              path)
          .help("download the weights before you submit");
    }
    return contents;
  }

  private Pin remote(Visit visit, Deployment deployment, String key) throws Obstacle {
    String name = deployment.model().text();
    if (deployment.server().type() == ServerType.LLAMA_CPP) {
      throw Obstacle.of(Code.MODEL_FILES, "llama.cpp cannot be held to one commit of a Hub model")
          .help("download its `.gguf` file, and give that path");
    }
    Hub hub = new Hub(visit.host());
    visit.progress().accept("asking the Hub about " + name);
    Optional<Pin.Commit> kept = keptCommit(visit, key);
    Pin.Commit commit =
        kept.isPresent()
            ? kept.get()
            : hub.commit(
                new Hub.Repository("model", name),
                key.equals(name) ? "main" : key.substring(name.length() + 1));
    Optional<LockedModel> model =
        kept.flatMap(_ -> visit.previous())
            .map(Lock::models)
            .map(all -> all.get(key))
            .filter(known -> known.type() != null);
    models.put(key, model.isPresent() ? model.get() : hub.model(name, commit));
    pins.put(key, commit);
    return commit;
  }

  private void seed(Visit visit) {
    Intent intent = visit.intent();
    if (!visit.findings().trusts(intent.seedPathPlace())) {
      return;
    }
    Located<AbsolutePath> onDisk = intent.seedOnDisk().orElse(null);
    if (onDisk != null && visit.sees(onDisk.value(), "the seed")) {
      Path path = Path.of(onDisk.value().text());
      visit.progress().accept("reading " + path);
      Builder builder = requireNonNullElse(intent.builder(), new Builder(Place.nowhere()));
      visit
          .look(onDisk.place(), () -> Seed.of(path, builder, visit.memo()))
          .ifPresent(seed -> {
            pins.put(onDisk.value().text(), new Pin.Content(seed.pin()));
            seed.rows().ifPresent(rows -> seedRows.put(onDisk.value().text(), rows));
            seedFiles.addAll(seed.tables());
            seed.tables().stream()
                .filter(table -> table.csv() != null && table.csv().hasTitle())
                .limit(1)
                .forEach(table -> warnOfTitle(table, onDisk.place(), visit));
          });
    }
    intent
        .buildersOwnSeed()
        .filter(_ -> !requireNonNull(intent.builder()).seedIsOnDisk())
        .ifPresent(seed ->
            visit
                .look(seed.place(), () -> hubSeed(visit, seed.value()))
                .ifPresent(commit -> pins.put(seed.value(), commit)));
  }

  private static void warnOfTitle(SeedFile table, Place place, Visit visit) {
    visit
        .findings()
        .report(
            Code.SEED_DOUBTFUL,
            place,
            "line {} of `{}` is taken as its header, and the text above it as a title",
            requireNonNull(table.csv()).headerLines(),
            table.path())
        .help("remove the title; or, if the file has one column, put its values in quotes");
  }

  private static Pin.Commit hubSeed(Visit visit, String path) throws Obstacle {
    Matcher parts = HUB_SEED.matcher(path);
    if (!parts.matches()) {
      throw Obstacle.of(
              Code.SEED_FILE, "this seed is neither on disk nor on the Hub, so it cannot be pinned")
          .help("write `datasets/OWNER/NAME/FILES` for the Hub, or save it as a file");
    }
    Optional<Pin.Commit> kept = keptCommit(visit, path);
    return kept.isPresent()
        ? kept.get()
        : new Hub(visit.host())
            .commit(
                new Hub.Repository("dataset", parts.group(1)),
                requireNonNullElse(parts.group(2), "main"));
  }

  private static Optional<Pin.Commit> keptCommit(Visit visit, String key) {
    return visit
        .previous()
        .map(Lock::pins)
        .map(pins -> pins.get(key))
        .filter(Pin.Commit.class::isInstance)
        .map(Pin.Commit.class::cast);
  }
}
