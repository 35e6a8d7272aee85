package dev.plumbline.checks;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import java.util.List;
import java.util.Optional;

/** A server's {@code extra_args}, with their places. */
final class ExtraArguments {
  private ExtraArguments() {}

  static Optional<Located<String>> valueOf(String flag, Located<Deployment> deployment) {
    Place list = deployment.at("server", "extra_args");
    return deployment
        .value()
        .server()
        .option(flag)
        .map(option -> new Located<>(option.value(), list.at(option.item())));
  }

  static List<Located<String>> of(Located<Deployment> deployment) {
    return deployment.part("server", Deployment::server).items("extra_args", Server::extraArgs);
  }
}
