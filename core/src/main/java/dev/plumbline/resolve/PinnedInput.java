package dev.plumbline.resolve;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Deployment;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.ArrayList;
import java.util.List;

/**
 * A model or seed whose content the lock must pin, under {@code key}.
 *
 * @param grounds the other places that the key depends on
 */
public record PinnedInput(String key, boolean onDisk, Place place, List<Place> grounds) {
  public static List<PinnedInput> of(Intent intent) {
    List<PinnedInput> inputs = new ArrayList<>();
    Place root = intent.sourceRoot().place();
    for (Located<Deployment> located : intent.deployments()) {
      Deployment deployment = located.value();

      inputs.add(
          new PinnedInput(
              intent.modelKey(deployment),
              intent.modelPath(deployment).isPresent(),
              located.at("model"),
              List.of(root, located.at("revision"), located.at("server", "extra_args"))));
    }
    Place bound = intent.seedPathPlace();
    intent
        .resolve(intent.seedPath())
        .ifPresent(path -> inputs.add(new PinnedInput(path.text(), true, bound, List.of(root))));
    intent
        .buildersOwnSeed()
        .ifPresent(seed -> {
          String key = requireNonNull(intent.seedPinKey());
          inputs.add(
              new PinnedInput(
                  key,
                  requireNonNull(intent.builder()).seedIsOnDisk(),
                  seed.place(),
                  List.of(root, bound)));
        });
    return inputs;
  }
}
