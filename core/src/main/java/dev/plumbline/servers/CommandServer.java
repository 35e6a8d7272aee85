package dev.plumbline.servers;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Server;
import dev.plumbline.lock.LockedModel;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Any server, started by the run file's own {@code command}. */
public record CommandServer() implements ServerKind {
  public static final String SEED = "PLUMB_SEED";
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(model|name|host|port|seed)}");

  @Override
  public String name() {
    return "the command";
  }

  @Override
  public ModelForm modelForm() {
    return ModelForm.ANY;
  }

  @Override
  public boolean runsOwnCommand() {
    return true;
  }

  @Override
  public String keyVariable() {
    return "PLUMB_API_KEY";
  }

  @Override
  public List<String> command(Launch launch) {
    Map<String, String> values =
        Map.of(
            "model",
            launch.model(),
            "name",
            launch.deployment().servedModelName(),
            "host",
            launch.host(),
            "port",
            Integer.toString(launch.port()),
            "seed",
            Long.toString(launch.seed()));
    return Stream.concat(
            requireNonNull(launch.server().command()).stream()
                .map(word ->
                    PLACEHOLDER
                        .matcher(word)
                        .replaceAll(match ->
                            Matcher.quoteReplacement(requireNonNull(values.get(match.group(1)))))),
            launch.server().extraArgs().stream())
        .toList();
  }

  @Override
  public Map<String, Metric> metrics() {
    return Map.of();
  }

  @Override
  public Map<String, String> environment(Launch launch) {
    return Map.of(SEED, Long.toString(launch.seed()));
  }

  @Override
  public Optional<Long> context(Server server, @Nullable LockedModel model) {
    return Optional.empty();
  }
}
