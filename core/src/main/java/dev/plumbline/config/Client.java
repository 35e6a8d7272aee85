package dev.plumbline.config;

import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;

/** The process that runs Data Designer in each job. */
public record Client(int cpus, Dependencies dependencies) {
  public static final Shape<Client> SHAPE = Shapes.object(Client::declare);

  private static Client declare(Fields<Client> f) {
    f.refuse("image", "remove it: the client runs outside any container");
    return new Client(
        f.key("cpus", Shapes.COUNT, Client::cpus).doc("Its CPUs.").orElse(16),
        f.key("dependencies", Dependencies.SHAPE, Client::dependencies)
            .doc("Python packages beyond those that are installed.")
            .orEmpty());
  }
}
