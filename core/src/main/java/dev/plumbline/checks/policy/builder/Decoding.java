package dev.plumbline.checks.policy.builder;

import static java.util.Objects.requireNonNull;

import dev.plumbline.document.Node;
import dev.plumbline.resolve.Intent;
import dev.plumbline.resolve.ObservedEnvironment;
import dev.plumbline.servers.ServedModel;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether an alias gives the same answer to the same prompt, from its {@code inference_parameters}.
 */
record Decoding(Place parameters, @Nullable ServedModel served) {
  private static final List<String> SETTINGS = List.of("temperature", "top_k", "top_p");
  private static final double NEARLY_ZERO = 0.001;

  /** The setting that makes the answers repeat. {@code what} names it in a sentence. */
  record Cause(Place place, String what, String fix) {}

  static Optional<Cause> repeats(String alias, Intent intent, ObservedEnvironment observed) {
    Place parameters =
        requireNonNull(intent.builder())
            .modelsByAlias()
            .getOrDefault(alias, Place.nowhere())
            .at("inference_parameters");
    ServedModel served = intent.servedModel(alias, observed.models()).orElse(null);
    Decoding decoding = new Decoding(parameters, served);
    return decoding
        .greedyInRequest()
        .map(name ->
            new Cause(decoding.inRequest(name), "this `" + name + "`", "raise `" + name + "`"))
        .or(() ->
            decoding
                .greedyByDefault()
                .map(name ->
                    new Cause(
                        requireNonNull(served).deployment().at("model"),
                        "the `" + name + "` in this model's `generation_config.json`",
                        "give `extra_args` `"
                            + requireNonNull(served).argumentToIgnoreDefaults()
                            + "`")))
        .or(() ->
            Stream.concat(
                    Stream.of(parameters.at("extra_body", "seed"))
                        .filter(seed -> seed.isSet() && !seed.spelling().equals("-1")),
                    intent.deployments().stream()
                        .filter(each -> each.value().serves(alias))
                        .flatMap(each ->
                            ServerKind.of(each.value().server())
                                .seedsOfEveryRequest(each)
                                .stream()))
                .findFirst()
                .map(seed -> new Cause(seed, "this fixed random seed", "remove the seed")));
  }

  Place inRequest(String name) {
    return parameters.at("extra_body", name).isSet()
        ? parameters.at("extra_body", name)
        : parameters.at(name);
  }

  Optional<String> greedyInRequest() {
    return SETTINGS.stream()
        .filter(name ->
            switch (inRequest(name).node()) {
              case Node.Int whole -> isGreedy(name, whole.value().doubleValue());
              case Node.Real real -> isGreedy(name, real.value());
              case null, default -> false;
            })
        .findFirst();
  }

  Optional<String> greedyByDefault() {
    return SETTINGS.stream()
        .filter(name ->
            served != null
                && !inRequest(name).isSet()
                && served.samplingDefault(name).filter(value -> isGreedy(name, value)).isPresent())
        .findFirst();
  }

  private static boolean isGreedy(String name, double value) {
    return name.equals("top_k") ? value == 1 : value <= NEARLY_ZERO;
  }
}
