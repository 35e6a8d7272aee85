package dev.plumbline.servers;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.shape.Located;
import java.util.List;
import java.util.Optional;

/** A server's {@code extra_args}, with their places. */
public final class ExtraArguments {
  private ExtraArguments() {}

  public static Optional<Located<String>> valueOf(String flag, Located<Deployment> deployment) {
    return deployment.value().server().option(flag).map(option -> located(option, deployment));
  }

  public static Located<String> located(Server.Option option, Located<Deployment> deployment) {
    return new Located<>(option.value(), deployment.at("server", "extra_args").at(option.item()));
  }

  public static List<Located<String>> of(Located<Deployment> deployment) {
    return deployment.part("server", Deployment::server).items("extra_args", Server::extraArgs);
  }
}
