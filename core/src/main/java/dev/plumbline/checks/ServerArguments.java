package dev.plumbline.checks;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.shape.Located;
import java.util.List;
import java.util.Optional;

/** Reads a server's {@code extra_args} as its argument parser would. */
final class ServerArguments {
  private ServerArguments() {}

  static String beforeEquals(String item) {
    int equals = item.indexOf('=');
    return equals < 0 ? item : item.substring(0, equals);
  }

  /** vLLM takes {@code _} for {@code -} in the name of a flag. */
  static String flag(String item) {
    return beforeEquals(item).replace('_', '-');
  }

  /** A flag's value, after its {@code =} or as the next item; an empty string if it has neither. */
  static Optional<Located<String>> valueOf(String flag, Located<Deployment> deployment) {
    List<Located<String>> items = of(deployment);
    for (int i = 0; i < items.size(); i++) {
      Located<String> item = items.get(i);
      if (flag(item.value()).equals(flag)) {
        if (item.value().length() > flag.length()) {
          return Optional.of(
              new Located<>(item.value().substring(flag.length() + 1), item.place()));
        }
        boolean hasValue = i + 1 < items.size() && !items.get(i + 1).value().startsWith("--");
        return Optional.of(hasValue ? items.get(i + 1) : new Located<>("", item.place()));
      }
    }
    return Optional.empty();
  }

  static List<Located<String>> of(Located<Deployment> deployment) {
    return deployment.part("server", Deployment::server).items("extra_args", Server::extraArgs);
  }
}
