package dev.plumbline.servers;

import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import java.util.List;
import java.util.Optional;

/** Servers that someone else has started. Nothing is known of their program. */
record ExternalServer() implements ServerKind {
  @Override
  public ServerType type() {
    return ServerType.EXTERNAL;
  }

  @Override
  public String name() {
    return "the external server";
  }

  @Override
  public ModelForm modelForm() {
    return ModelForm.ANY;
  }

  @Override
  public Optional<String> program(Server server) {
    return Optional.empty();
  }

  @Override
  public List<String> command(Launch launch) {
    throw new IllegalArgumentException("a job does not start an external server");
  }
}
