package dev.plumbline.resolve;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Mount;
import dev.plumbline.config.Server;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.contracts.AuthoredPath;
import dev.plumbline.servers.Arguments;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.servers.ServerKind.FileOption;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Characters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the paths in one program's arguments.
 *
 * @param start the folder that relative paths start from, if it is known
 * @param mounts the mounts of the program's container; null for a program that runs on the node
 *     itself
 */
record ArgumentPaths(@Nullable AbsolutePath start, @Nullable List<Mount> mounts) {
  private static final Map<String, FileOption> FILE_OPTIONS =
      ServerKind.all()
          .flatMap(kind -> kind.fileOptions().entrySet().stream())
          .distinct()
          .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

  /** After one of these, as in {@code uv --directory DIR run tool.py}, paths start from DIR. */
  private static final Set<String> CHDIR_OPTIONS = Set.of("-C", "--chdir", "--cwd", "--directory");

  private static final Pattern READ_ONLY =
      Pattern.compile(
          ".*\\.(?:py|pyz|[cm]?js|ts|sh|rb|pl|jar|jinja2?|j2|gbnf|gguf|safetensors|ya?ml|toml)");
  private static final Pattern SETTINGS_OPTION =
      Pattern.compile(
          "--(?:.*-)?(?:conf|config|prompts?|schema|settings|template)(?:-file|-path)?");
  private static final Pattern BREAKS_MOUNT = Pattern.compile("[,:\\\\\"" + Characters.SPACE + "]");
  private static final Pattern OPTION_WITH_VALUE = Pattern.compile("(-[\\w.-]++)=(.*)");
  private static final Pattern FILE_NAME = Pattern.compile("\\w[\\w./-]*\\.\\p{Alpha}\\w{1,10}");
  private static final Pattern NEEDLESS_PARTS = Pattern.compile("(?<=.)/\\.?(?=/|$)");

  List<Mention.OnDisk> in(List<Place> arguments, boolean isServer) {
    List<Mention.OnDisk> found = new ArrayList<>();
    ArgumentPaths from = this;
    for (int i = 0; i < arguments.size(); i++) {
      Place item = arguments.get(i);
      Matcher joined = OPTION_WITH_VALUE.matcher(item.spelling());
      boolean isJoined = joined.matches();
      String value = isJoined ? joined.group(2) : item.spelling();
      String option =
          Server.flagOf(isJoined ? joined.group(1) : i > 0 ? arguments.get(i - 1).spelling() : "");
      if (CHDIR_OPTIONS.contains(option)) {
        Optional<Mention.OnDisk> folder =
            Arguments.startsLikePath(value)
                ? from.at(item, value, Mention.Use.UNKNOWN)
                : Optional.empty();
        folder.ifPresent(found::add);
        from = new ArgumentPaths(folder.map(Mention.OnDisk::path).orElse(null), mounts);
      } else {
        Mention.Use use = use(option, value, isServer);
        if (use != null) {
          // Any other absolute path keeps the meaning that it has in stored locks: a file of the
          // image.
          boolean mayMount =
              isServer
                  && use == Mention.Use.INPUT
                  && (value.startsWith(".") || FILE_OPTIONS.get(option) == FileOption.PLUGIN);
          from.at(item, value, use)
              .map(file -> mayMount ? mounted(file) : file)
              .ifPresent(found::add);
        }
      }
    }
    return found;
  }

  /**
   * If none of the profile's mounts contains the file, and it exists, a job mounts it under its own
   * path.
   */
  static Mention.OnDisk mounted(Mention.OnDisk file) {
    return file.seenAs() != null || BREAKS_MOUNT.matcher(file.key()).find()
        ? file
        : new Mention.OnDisk(
            file.place(), file.written(), file.path(), file.path(), file.use(), false);
  }

  /** Null if the value is not a path. A lone {@code .} is more often a separator or a filter. */
  private Mention.@Nullable Use use(String option, String value, boolean isServer) {
    boolean isExplicit = Arguments.startsLikePath(value) && value.contains("/");
    if (!isExplicit && !FILE_NAME.matcher(value).matches()) {
      return null;
    }
    FileOption reads = isServer ? FILE_OPTIONS.get(option) : null;
    if (reads != null) {
      return isExplicit || reads != FileOption.FOLDER_OR_NAME ? Mention.Use.INPUT : null;
    }
    if (mounts != null && !isExplicit) {
      return null; // It starts from the image's own working folder.
    }
    return READ_ONLY.matcher(value).matches()
            || (value.endsWith(".json") && SETTINGS_OPTION.matcher(option).matches())
        ? Mention.Use.LIKELY_INPUT
        : Mention.Use.UNKNOWN;
  }

  /** {@code value} is an absolute path. */
  Optional<Mention.OnDisk> inVariable(Place place, String value) {
    return at(
        place,
        value,
        READ_ONLY.matcher(value).matches() ? Mention.Use.LIKELY_INPUT : Mention.Use.UNKNOWN);
  }

  Optional<Mention.OnDisk> at(Place place, String written, Mention.Use use) {
    return resolve(written)
        .map(path -> {
          boolean isAbsolute = written.startsWith("/");
          AbsolutePath onNode =
              mounts == null || !isAbsolute ? null : asContainersPath(path, mounts).orElse(null);
          AbsolutePath seenAs =
              mounts == null || onNode != null ? path : Mount.inside(mounts, path).orElse(null);
          boolean isRead =
              use == Mention.Use.INPUT
                  || use == Mention.Use.MODEL
                  || (use == Mention.Use.LIKELY_INPUT && !isAbsolute && mounts == null);
          return new Mention.OnDisk(
              place,
              written,
              requireNonNullElse(onNode, path),
              seenAs,
              use,
              isRead && seenAs != null && Arguments.startsLikePath(written));
        });
  }

  private Optional<AbsolutePath> resolve(String written) {
    String plain = NEEDLESS_PARTS.matcher(written).replaceAll("");
    if (plain.equals(".")) {
      return Optional.ofNullable(start);
    }
    // Braces mark placeholders that the job fills in.
    return plain.contains("{") || !AuthoredPath.FORMAT.accepts(plain)
        ? Optional.empty()
        : new AuthoredPath(plain).resolve(start);
  }

  /**
   * Translates a path as the container sees it to the path on the node. A path that could be either
   * kind belongs to the mount that shares the longest prefix with it.
   */
  private static Optional<AbsolutePath> asContainersPath(AbsolutePath path, List<Mount> mounts) {
    int longestSource =
        mounts.stream()
            .map(Mount::source)
            .filter(path::isAtOrBelow)
            .mapToInt(source -> source.text().length())
            .max()
            .orElse(0);
    return Mount.inside(
        mounts.stream()
            .filter(mount -> mount.target().text().length() >= longestSource)
            .map(mount ->
                new Mount(
                    /* source= */ mount.target(), /* target= */ mount.source(), mount.readOnly()))
            .toList(),
        path);
  }
}
