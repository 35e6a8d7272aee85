package dev.plumbline.runner.locking.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.launch.HubInput;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.lock.Pin;
import dev.plumbline.runner.project.inputs.LocalModel;
import dev.plumbline.runner.project.inputs.ModelFiles;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The Hugging Face Hub, or with {@code HF_HUB_OFFLINE} its cache. No weights are downloaded. */
public final class Hub {
  private static final Pattern NAME = Pattern.compile("(\\w[\\w.-]*/)?\\w[\\w.-]*");
  private static final Pattern NEXT_PAGE = Pattern.compile("<([^>]+)>; *rel=\"next\"");
  private static final int MOST_PAGES = 100;

  private final Host host;
  private final Supplier<Https> https;

  /** {@code kind} is {@code model} or {@code dataset}. */
  public record Repository(String kind, String name) {}

  public Hub(Host host) {
    this.host = host;
    this.https =
        () ->
            new Https(
                host,
                host.setting("HF_ENDPOINT").orElse("https://huggingface.co"),
                token(host).orElse(null));
  }

  /** Where the Hub's clients keep what they have downloaded. */
  public static Path cache(Host host) {
    return host.resolve(
            host.setting("HF_HUB_CACHE")
                .or(() -> host.setting("HUGGINGFACE_HUB_CACHE"))
                .map(name -> expanded(host, name))
                .or(() -> home(host).map(home -> home.resolve("hub")))
                .orElse(Path.of(".cache/huggingface/hub")))
        .normalize();
  }

  public Pin.Commit commit(Repository repository, String revision) throws RunnerException {
    if (!NAME.matcher(repository.name).matches()) {
      throw RunnerException.of(Code.HUB_UNKNOWN, "`{}` is not a name on the Hub", repository.name)
          .help("write `owner/name`, or a path that starts with `/` or `./`");
    }
    String commit =
        isOffline(host) ? cachedCommit(repository, revision) : askCommit(repository, revision);
    if (!Pin.Commit.FORMAT.accepts(commit)) {
      throw RunnerException.of(
              Code.UNAVAILABLE, "the answer about `{}` contains no commit", repository.name)
          .help("check `HF_ENDPOINT` and `HF_HOME`");
    }
    return new Pin.Commit(commit);
  }

  public LockedModel model(String name, Pin.Commit commit) throws RunnerException {
    Repository repository = new Repository("model", name);
    if (isOffline(host)) {
      return LocalModel.at(cached(repository).resolve("snapshots", commit.commit())).describe();
    }
    try (Https client = https.get()) {
      return new Remote(client, repository, commit.commit(), tree(client, repository, commit))
          .describe();
    }
  }

  private record Remote(Https client, Repository repository, String commit, Map<String, Long> sizes)
      implements ModelFiles {
    @Override
    public byte[] read(String name) throws RunnerException {
      HttpResponse<byte[]> reply =
          client.get("/" + repository.name + "/resolve/" + commit + "/" + name);
      if (reply.statusCode() != Https.OK) {
        throw RunnerException.of(
                Code.HUB_UNKNOWN,
                "the Hub keeps `{}` of `{}` from you: it answers {}",
                name,
                repository.name,
                reply.statusCode())
            .help(
                "accept the model's terms on its page, and set `HF_TOKEN` to a token that may read it");
      }
      return reply.body();
    }
  }

  private String askCommit(Repository repository, String revision) throws RunnerException {
    try (Https client = https.get()) {
      HttpResponse<byte[]> reply =
          client.get(api(repository) + "/revision/" + URLEncoder.encode(revision, UTF_8));
      if (reply.statusCode() == Https.OK) {
        return Json.parse(reply.body()).map(answer -> answer.string("sha")).orElse("");
      }
      if (!revision.equals("main")
          && client.get(api(repository) + "/revision/main").statusCode() == Https.OK) {
        throw RunnerException.of(
                Code.HUB_UNKNOWN, "`{}` has no revision `{}`", repository.name, revision)
            .help("give one of its branches, tags or commits");
      }
      throw RunnerException.of(
              Code.HUB_UNKNOWN,
              "the Hub has no {} `{}` that you may read: it answers {}",
              repository.kind,
              repository.name,
              reply.statusCode())
          .help(
              Reads.exists(host.resolve(Path.of(repository.name)))
                  ? "for the folder of that name, start it with `./`"
                  : "check the name; for a private one, set `HF_TOKEN`");
    }
  }

  private static Map<String, Long> tree(Https client, Repository repository, Pin.Commit commit)
      throws RunnerException {
    Map<String, Long> sizes = new TreeMap<>();
    Optional<String> page = Optional.of(api(repository) + "/tree/" + commit.commit());
    for (int pages = 0; page.isPresent() && pages < MOST_PAGES; pages++) {
      HttpResponse<byte[]> reply = client.get(page.get());
      if (reply.statusCode() != Https.OK) {
        throw RunnerException.of(
                Code.HUB_UNKNOWN,
                "the Hub does not list the files of `{}`: it answers {}",
                repository.name,
                reply.statusCode())
            .help(
                "accept the model's terms on its page, and set `HF_TOKEN` to a token that may read it");
      }
      Json.items(Json.parse(reply.body()).orElse(null))
          .forEach(file ->
              sizes.put(
                  requireNonNullElse(file.string("path"), ""), Json.number(file.get("size"))));
      page =
          reply
              .headers()
              .firstValue("link")
              .flatMap(links -> NEXT_PAGE.matcher(links).results().findFirst())
              .map(next -> next.group(1));
    }
    return sizes;
  }

  private String cachedCommit(Repository repository, String revision) throws RunnerException {
    Path folder = cached(repository);
    try {
      String commit =
          Pin.Commit.FORMAT.accepts(revision)
              ? revision
              : Files.readString(folder.resolve("refs", revision)).strip();
      if (Reads.isDirectory(folder.resolve("snapshots", commit))) {
        return commit;
      }
    } catch (IOException | InvalidPathException _) {
      // Not in the cache. The error below reports that.
    }
    throw RunnerException.of(
            Code.HUB_UNKNOWN,
            "`HF_HUB_OFFLINE` is set, and `{}` has no `{}` at `{}`",
            requireNonNull(folder.getParent()),
            repository.name,
            revision)
        .help(
            "check the name, and download it with `hf download {}`; or unset `HF_HUB_OFFLINE`",
            repository.name);
  }

  private Path cached(Repository repository) {
    return cache(host).resolve(HubInput.folderInCache(repository.kind, repository.name));
  }

  static boolean isOffline(Host host) {
    return host.setting("HF_HUB_OFFLINE")
        .filter(value -> value.matches("(?i)1|true|yes|on"))
        .isPresent();
  }

  private static String api(Repository repository) {
    return "/api/" + repository.kind + "s/" + repository.name;
  }

  private static Optional<Path> home(Host host) {
    return host.setting("HF_HOME")
        .map(name -> expanded(host, name))
        .or(() ->
            host.folder("XDG_CACHE_HOME", ".cache").map(cache -> cache.resolve("huggingface")));
  }

  /**
   * The token from the environment variable, or else from the file that {@code hf auth login}
   * writes.
   */
  public static Optional<String> token(Host host) {
    Optional<Path> file =
        host.setting("HF_TOKEN_PATH")
            .map(name -> expanded(host, name))
            .or(() -> home(host).map(home -> home.resolve("token")))
            .map(host::resolve)
            .filter(Reads::isRegularFile);
    Optional<String> variable =
        host.setting("HF_TOKEN").or(() -> host.setting("HUGGING_FACE_HUB_TOKEN"));
    try {
      return (variable.isPresent() || file.isEmpty()
              ? variable
              : Optional.of(Files.readString(file.get())))
          .map(String::strip)
          .filter(token -> !token.isEmpty());
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  /** The Hub's client expands a leading {@code ~} in its paths. */
  private static Path expanded(Host host, String path) {
    return Path.of(
        path.startsWith("~/") ? host.setting("HOME").orElse("~") + path.substring(1) : path);
  }
}
