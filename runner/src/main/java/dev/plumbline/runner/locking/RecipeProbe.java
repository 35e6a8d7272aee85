package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.checks.secrets.NotSecret;
import dev.plumbline.checks.secrets.SecretScan;
import dev.plumbline.compiler.draft.ParsedRun;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Limits;
import dev.plumbline.document.Node;
import dev.plumbline.lock.Lock;
import dev.plumbline.lock.LockedRecipe;
import dev.plumbline.lock.RecipeCode;
import dev.plumbline.resolve.Builder;
import dev.plumbline.resolve.KeyOrder;
import dev.plumbline.resolve.RecipeRequest;
import dev.plumbline.resolve.SecretPlaces;
import dev.plumbline.runner.locking.python.PythonWorker;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Packaged;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Walk;
import dev.plumbline.text.SecretNames;
import dev.plumbline.text.SecretReference;
import dev.plumbline.text.SecretValues;
import dev.plumbline.text.Secrets;
import dev.plumbline.text.Words;
import dev.plumbline.wire.Fault;
import dev.plumbline.wire.RunRecipe;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Runs a Python recipe for its builder, unless the last lock has that and nothing that the recipe
 * read has changed.
 */
record RecipeProbe(ProbeContext context, ClientProbe client, RecipeRequest request, Place source) {
  private static final int MIN_SECRET_LENGTH = 8;
  private static final int MAX_WATCHED_FILES = 1000;

  static Optional<LockedRecipe> of(
      ProbeContext context, ParsedRun draft, ClientProbe client, Path scratch) {
    Place source = requireNonNull(draft.recipe()).place();
    Optional<RecipeRequest> request = draft.recipeRequest();
    if (request.isEmpty()) {
      context
          .findings()
          .report(
              Code.RECIPE_FAILED,
              source,
              "the run file's folder has a name that a plan cannot hold")
          .help("move the recipe and the run file to another folder");
    }
    Optional<LockedRecipe> recipe =
        request
            .map(each -> new RecipeProbe(context, client, each, source))
            .flatMap(probe ->
                context.inspect(
                    requireNonNull(source.parent()),
                    () -> probe.keptOrRun(draft.secretScan(context.findings()), scratch)))
            .flatMap(found -> found);
    if (recipe.filter(each -> each.stages().size() > 1).isPresent()
        && (draft.stage() == null || draft.stage().ofRecipe().isEmpty())) {
      context
          .findings()
          .report(
              Code.RECIPE_WORKFLOW,
              source,
              "the recipe is a workflow of several stages, and a single builder is needed here")
          .help(
              "name a function that returns one builder, or make this recipe the only builder of a run file");
      return Optional.empty();
    }
    if (recipe.filter(LockedRecipe::hasProfilers).isPresent()) {
      context
          .findings()
          .report(Code.BUILDER_DOUBTFUL, source, "the recipe's profilers are not run")
          .help("they change no row; for their report, apply them to the merged dataset");
    }
    return recipe;
  }

  static Source source(Host host, AbsolutePath module) throws RunnerException {
    return RunnerException.valueOrThrow(
        Sources.readRegular(host, Path.of(module.text()), Limits.FILE));
  }

  /**
   * Reports what the worker says has gone wrong in a recipe, on the line of the code or of the run
   * file.
   */
  static void report(Fault fault, Place source, ProbeContext context) {
    Fault.InRecipe at =
        requireNonNullElse(fault.inRecipe(), new Fault.InRecipe(Code.RECIPE_FAILED, "", "", 0));
    Place place =
        requireNonNull(source.parent()).following("/" + (at.key().isEmpty() ? "source" : at.key()));
    if (at.key().isEmpty() && at.line() > 0) {
      place = SourceLines.at(context.host(), Path.of(at.file()), at.line()).orElse(place);
    }
    context.findings().report(at.code(), place, "{}", fault.message()).help("{}", fault.help());
  }

  private Optional<LockedRecipe> keptOrRun(SecretScan scan, Path scratch) throws RunnerException {
    // A secret in the recipe must not be shown by an error that follows.
    scan.code(source(context.host(), request.file()), secrets());
    Optional<LockedRecipe> kept =
        context.previousInWorkspace().map(Lock::recipe).filter(this::isCurrent);
    Optional<LockedRecipe> recipe = kept.isPresent() ? kept : run(scratch);
    if (recipe.isPresent()) {
      for (RecipeCode.Module module : recipe.get().code().modules().values()) {
        if (!module.path().equals(request.file())) {
          scan.code(source(context.host(), module.path()), secrets());
        }
      }
      recipe.get().code().environment().forEach((name, value) -> refuseSecret(name, value));
    }
    return recipe;
  }

  private void refuseSecret(String variable, String value) {
    if (!Secrets.in(value, Secrets.Context.SETTING).isEmpty()) {
      context
          .findings()
          .report(
              Code.CREDENTIAL,
              source,
              "the recipe reads `{}`, which holds a secret but is not named like one",
              variable)
          .help("end its name in `_TOKEN` or `_PASSWORD`, so that the plan keeps only that name");
    }
  }

  private boolean isCurrent(LockedRecipe locked) {
    LockedRecipe.Watched watched = locked.watched();
    return watched != null
        && locked.requestSha256().equals(request.digest())
        && watched.equals(watch(watched.files(), watched.variables(), locked.code()));
  }

  private Optional<LockedRecipe> run(Path scratch) throws RunnerException {
    context.progress().accept("running " + request.name().file());
    Map<String, String> secrets = secrets();
    secrets.values().forEach(context.findings()::conceal);
    RunRecipe question =
        new RunRecipe(
            request.file(),
            requireNonNullElse(request.name().function(), ""),
            request.arguments(),
            request.seedReaders(),
            request.deployed(),
            request.folder(),
            client.wheelPaths(),
            List.copyOf(secrets.keySet()),
            context.willWriteLock()
                ? context.profile().workspace().seeds().text()
                : scratch.toString(),
            request.stage());
    RunnerException.Work<PythonWorker.Answer<RunRecipe.Reply>> load =
        () -> client.worker(context.host()).call(RunRecipe.COMMAND, question);
    PythonWorker.Answer<RunRecipe.Reply> answer = load.run();
    RunRecipe.Reply reply = answer.reply();
    if (reply == null) {
      report(requireNonNull(answer.fault()), source, context);
      return Optional.empty();
    }
    Builder sorted = new Builder(Place.root(source.source(), reply.builder().config()));
    Builder builder =
        new Builder(
            Place.root(source.source(), KeyOrder.restore(reply.builder().keyOrder(), sorted)));
    List<String> files = reply.files();
    List<String> variables = reply.variables();
    RecipeCode code = code(reply, files, variables, usedSecrets(builder, reply, secrets.keySet()));
    // The value of a secret cannot be watched, since no digest of it may be stored.
    boolean isWatched =
        reply.isWatched()
            && files.size() <= MAX_WATCHED_FILES
            && variables.stream().noneMatch(this::isSecret);
    // `code.files` cannot pin a folder's list of names, or that a file is absent.
    boolean isPinnedByFiles =
        isWatched
            && files.stream()
                .allMatch(
                    file -> code.files().containsKey(file) || file.equals(reply.defaultModels()));
    Values values =
        code.runsInJobs() && !isPinnedByFiles ? values(reply, code, load) : new Values(null, null);
    return Optional.of(
        new LockedRecipe(
            request.digest(),
            (Node.Mapping) requireNonNull(builder.root().node()),
            KeyOrder.of(builder),
            keepsOldCode(code, values.digest) ? code : code.withValues(values.digest),
            reply.hasProfilers(),
            isWatched ? watch(files, variables, code) : null,
            values.digest,
            values.doubt,
            reply.stages()));
  }

  /** The digest of the values that the recipe's functions use, or why there is none. */
  private record Values(@Nullable Sha256 digest, @Nullable String doubt) {}

  private Values values(
      RunRecipe.Reply reply,
      RecipeCode code,
      RunnerException.Work<PythonWorker.Answer<RunRecipe.Reply>> load)
      throws RunnerException {
    for (VariableName name : code.secrets()) {
      // A new key gives the same rows. Any other value may be a setting, such as a language.
      if (!SecretValues.looksRandom(context.host().setting(name.text()).orElse(""))) {
        return new Values(
            null,
            Words.fill(
                "the recipe reads `{}`, which has no pin unless `not_secret` lists it", name));
      }
    }
    Sha256 digest = reply.values();
    if (digest == null) {
      return new Values(null, "the recipe copies all variables");
    }

    boolean isKnown =
        context
            .previous()
            .map(Lock::recipe)
            .map(LockedRecipe::values)
            .filter(digest::equals)
            .isPresent();
    return isKnown
            || Optional.ofNullable(load.run().reply())
                .map(RunRecipe.Reply::values)
                .filter(digest::equals)
                .isPresent()
        ? new Values(digest, null)
        : new Values(null, "the recipe gives its functions other values each time that it loads");
  }

  /**
   * Release 0.1.0 had no digest of the values. Adding one to unchanged code would change its run's
   * id.
   */
  private boolean keepsOldCode(RecipeCode code, @Nullable Sha256 values) {
    return context
        .previous()
        .filter(lock ->
            lock.recipe() != null
                && lock.recipe().code().equals(code)
                && (lock.recipe().values() == null
                    ? lock.packageVersion().equals(Lock.FIRST_RELEASE)
                    : lock.recipe().values().equals(values)))
        .isPresent();
  }

  /**
   * The variables whose values the worker has replaced in the builder. A job fills them in only
   * where no row can get them.
   */
  private Set<String> usedSecrets(Builder builder, RunRecipe.Reply reply, Set<String> secrets) {
    Set<String> used = new TreeSet<>();
    Walk.strings(
        builder.root(),
        _ -> true,
        (text, place) -> {
          List<String> steps = Place.steps(place.pointer());
          boolean isLive =
              steps.size() > 2
                  && reply
                      .live()
                      .containsKey(
                          steps.getFirst()
                              + "/"
                              + builder
                                  .root()
                                  .following("/" + steps.getFirst() + "/" + steps.get(1))
                                  .at("name")
                                  .spelling());
          for (String name : SecretReference.variablesIn(text.text())) {
            if (secrets.contains(name)
                && used.add(name)
                && !isLive
                && !SecretPlaces.takesReference(place)) {
              context
                  .findings()
                  .report(
                      Code.CREDENTIAL,
                      source,
                      "the recipe puts the value of `{}` into its builder, at `{}`",
                      name,
                      place.pointer())
                  .help(
                      "remove it, since plans are stored and shared; if it is no secret, list the variable under `not_secret`");
            }
          }
        });
    return used;
  }

  private RecipeCode code(
      RunRecipe.Reply reply, List<String> files, List<String> variables, Set<String> usedSecrets)
      throws RunnerException {
    Map<String, RecipeCode.Module> modules = new TreeMap<>();
    for (Map.Entry<String, String> module : reply.modules().entrySet()) {
      String path = module.getValue();
      if (!AbsolutePath.FORMAT.accepts(path)) {
        throw RunnerException.of(
                Code.RECIPE_FAILED, "`{}` has a name that a plan cannot hold", path)
            .help("rename it");
      }
      modules.put(
          module.getKey(),
          new RecipeCode.Module(
              new AbsolutePath(path),
              Sha256.of(source(context.host(), new AbsolutePath(path)).bytes())));
    }
    Map<String, Sha256> live = new TreeMap<>(reply.live());

    Map<String, Sha256> data = new TreeMap<>();
    Map<String, String> environment = new TreeMap<>();
    Set<String> secrets = new TreeSet<>();
    if (!live.isEmpty() || !request.seedReaders().isEmpty()) {
      secrets.addAll(usedSecrets);
      for (String file : files) {
        if (!file.equals(reply.defaultModels()) && Reads.isRegularFile(Path.of(file))) {
          data.put(file, context.cache().digest(Path.of(file), Code.INPUT_MISSING));
        }
      }
      for (String name : variables) {
        context
            .host()
            .setting(name)
            .ifPresent(value -> {
              if (isSecret(name)) {
                secrets.add(name);
              } else {
                environment.put(name, value);
              }
            });
      }
    }
    return new RecipeCode(
        reply.module(),
        reply.function(),
        request.arguments(),
        request.seedReaders(),
        request.folder(),
        modules,
        live,
        data,
        environment,
        secrets.stream().map(VariableName::new).toList(),
        null,
        request.stage());
  }

  /** One digest of all that the recipe's result depends on. */
  private LockedRecipe.Watched watch(List<String> files, List<String> variables, RecipeCode code) {
    List<String> facts =
        new ArrayList<>(List.of(Packaged.VERSION, client.runtime().runtimeSha256().hex()));
    client.wheels().locked().packages().forEach(wheel -> facts.add(wheel.sha256().hex()));
    code.modules().values().forEach(module -> facts.add(content(Path.of(module.path().text()))));
    files.forEach(file -> facts.add(content(Path.of(file))));
    variables.forEach(name ->
        facts.add(
            context
                .host()
                .setting(name)
                .map(value -> isSecret(name) ? "secret" : "=" + value)
                .orElse("unset")));
    return new LockedRecipe.Watched(
        files, variables, Sha256.of(Canonical.COMPACT, Node.of(facts, Node::of)));
  }

  private String content(Path path) {
    try {
      return Reads.isDirectory(path)
          ? Folders.list(path).toString()
          : context.cache().digest(path, Code.INPUT_MISSING).hex();
    } catch (IOException | RunnerException _) {
      return "unreadable";
    }
  }

  private Map<String, String> secrets() {
    Map<String, String> secrets = new TreeMap<>(context.host().environment());
    secrets
        .entrySet()
        .removeIf(each ->
            !isSecret(each.getKey())
                || each.getValue().strip().length() < MIN_SECRET_LENGTH
                || !SecretNames.isSecretSetting(each.getKey(), each.getValue()));
    return secrets;
  }

  private boolean isSecret(String variable) {
    // A path is no secret, as in `PWD` or `GOOGLE_APPLICATION_CREDENTIALS`.
    return SecretNames.isSecretName(variable)
        && !context.host().setting(variable).orElse("").startsWith("/")
        && VariableName.FORMAT.accepts(variable)
        && !NotSecret.in(requireNonNull(requireNonNull(source.parent()).parent()))
            .covers(variable, "");
  }
}
