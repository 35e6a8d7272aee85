package dev.plumbline.runner.merge;

import dev.plumbline.config.Output;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.document.Node;
import dev.plumbline.lock.HostedProvider;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.runner.system.Host;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Takes the site's paths, users, accounts and hosts out of what goes into a {@code hub} folder,
 * which is made for uploading. The run's own folder keeps every text whole.
 */
final class SiteFacts {
  private static final String PATH = "[path]";
  private static final String HOST = "[host]";
  private static final String REST = "[^\\s\"'`,;:<>()\\[\\]{}\\\\]*+";

  /** In quotes, a path may have spaces. */
  private static final Pattern ANY_PATH =
      Pattern.compile(
          "(?<=[\"'`])~?/[^\"'`\\n]++(?=[\"'`])|(?:file://|(?<![\\w/<\\]])(?:~[\\w-]*+|\\.\\.?)?)/(?=[\\w.~])"
              + REST);

  /** A URL, an IP address, a name with a port or a domain, or a value that is called a host. */
  private static final Pattern ANY_HOST =
      Pattern.compile(
          "\\b(?!file:)[a-z][a-z+]*+://[^\\s\"'`<>,;]++"
              + "|\\b\\d{1,3}(?:\\.\\d{1,3}){3}(?::\\d++)?\\b"
              + "|\\[[0-9a-f]*+:[0-9a-f:]++\\](?::\\d++)?"
              + "|\\b[a-zA-Z][\\w.-]*+:\\d{4,5}\\b"
              + "|\\b[\\w.-]++@[\\w.-]++"
              + "|\\b(?:[\\w-]++\\.)+(?:com|org|net|edu|gov|io|ai|local|internal|cluster|lan)\\b"
              + "|(?<=\\b(?:host|hostname|node)(?:=|: |=['\"]| ['\"]))[\\w.-]++"
              + "|(?<=\\b(?:host|node|on) )[a-zA-Z][\\w.-]*\\d\\b");

  private static final Pattern WHOLE_PATH = Pattern.compile("(?:~|\\.\\.?|/[^/\\s]++)/[^\\n]*+");
  private static final Pattern ADDRESS_KEY = Pattern.compile("(?i).*(?:url|uri|endpoint|host)");

  private final Pattern ownPaths;
  private final Pattern names;

  /**
   * @param paths some of the site's paths. Every path in or beside them is the site's too.
   * @param names of users, accounts and machines
   */
  SiteFacts(Collection<String> paths, Collection<String> names) {
    List<String> folders = new ArrayList<>();
    for (String path : paths) {
      folders.add(path);
      for (int end = path.indexOf('/', path.indexOf('/', 1) + 1);
          end > 0;
          end = path.indexOf('/', end + 1)) {
        folders.add(path.substring(0, end));
      }
    }
    this.ownPaths = Pattern.compile("(?<![\\w.])" + anyOf(folders) + "(?![\\w-])" + REST);
    this.names = Pattern.compile("(?<![^\\W_])" + anyOf(names) + "(?![^\\W_])");
  }

  /** Empty for a layout that stays on the site. */
  static Optional<SiteFacts> toHide(Host host, ResolvedPlan plan) {
    return plan.destination().layout() == Output.Layout.HUB
        ? Optional.of(of(host, plan))
        : Optional.empty();
  }

  static SiteFacts of(Host host, ResolvedPlan plan) {
    List<String> paths =
        Stream.of(
                Stream.of(
                        plan.folder().root(),
                        plan.destination().root(),
                        plan.sourceRoot(),
                        plan.invocation().effectiveInputBindings().managedAssetsPath())
                    .filter(Objects::nonNull)
                    .map(AbsolutePath::text),
                Stream.ofNullable(plan.builder().recipe()).map(recipe -> recipe.folder().text()),
                Stream.ofNullable(plan.pins()).map(Map::keySet).flatMap(Collection::stream),
                plan.extraInputs().pins().keySet().stream(),
                host.setting("HOME").stream())
            .flatMap(each -> each)
            .filter(path -> path.startsWith("/"))
            .flatMap(path -> Stream.of(path, Parts.real(Path.of(path)).toString()))
            .toList();
    List<String> names =
        Stream.of(
                host.names().stream(),
                Stream.of("USER", "LOGNAME", "SLURM_JOB_ACCOUNT", "SLURM_CLUSTER_NAME")
                    .flatMap(variable -> host.setting(variable).stream()),
                Stream.of(System.getProperty("user.name")),
                Stream.ofNullable(plan.submission().options().account()).map(each -> each.text()),
                Stream.ofNullable(plan.hostedModelProviders())
                    .flatMap(List::stream)
                    .map(SiteFacts::hostOf))
            .flatMap(each -> each)
            .toList();
    return new SiteFacts(paths, names);
  }

  /** For an error's message, where any path or address may be the site's. */
  String outOfMessage(String message) {
    String text = ANY_HOST.matcher(outOfContent(message)).replaceAll(HOST);
    return names.matcher(ANY_PATH.matcher(text).replaceAll(PATH)).replaceAll("[name]");
  }

  /** For a prompt or generated text, which may well be about other paths and people. */
  String outOfContent(String text) {
    return ownPaths.matcher(text).replaceAll(PATH);
  }

  /** For a builder. Of a value that is a path, only the last part stays. */
  Node outOfSettings(Node settings) {
    return outOfSettings(settings, "", false);
  }

  /** For a recipe's arguments, which may also be names. */
  Node outOfArguments(Node arguments) {
    return outOfSettings(arguments, "", true);
  }

  private Node outOfSettings(Node node, String key, boolean isMessage) {
    return switch (node) {
      case Node.Mapping mapping ->
          new Node.Mapping(
              mapping.entries().stream()
                  .map(entry ->
                      new Node.Entry(
                          new Node.Text(outOfContent(entry.name()), entry.key().span()),
                          outOfSettings(entry.value(), entry.name(), isMessage)))
                  .toList(),
              mapping.span());
      case Node.Sequence list -> Node.of(list.items(), item -> outOfSettings(item, key, isMessage));
      case Node.Text value
          when ADDRESS_KEY.matcher(key).matches() && !value.text().contains("{{") ->
          Node.of(HOST);
      case Node.Text value -> {
        boolean isPath = WHOLE_PATH.matcher(value.text()).matches() && !value.text().contains("{{");
        String text = isPath ? lastPart(value.text()) : value.text();
        yield Node.of(isMessage ? outOfMessage(text) : outOfContent(text));
      }
      default -> node;
    };
  }

  static String lastPart(String path) {
    return path.replaceFirst("/+$", "").replaceFirst(".*/", "");
  }

  private static String hostOf(HostedProvider provider) {
    return provider.endpoint().replaceFirst("^\\w+://([^/:]*).*", "$1");
  }

  /** The longest comes first, so that it wins. An empty list matches nothing. */
  private static String anyOf(Collection<String> texts) {
    return Stream.concat(
            texts.stream()
                .filter(text -> text.length() > 1)
                .distinct()
                .sorted(Comparator.comparingInt(text -> -text.length()))
                .map(Pattern::quote),
            Stream.of("(?!)"))
        .collect(Collectors.joining("|", "(?:", ")"));
  }
}
