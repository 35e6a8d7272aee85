package dev.plumbline.contracts;

import dev.plumbline.shape.Shape;

/** Names one deployment of a run, by its position in the run file. */
public record DeploymentId(String text) {
  private static final Numbered NUMBERED = new Numbered("deployment-", 5);
  public static final Shape<DeploymentId> SHAPE =
      Identifier.FORMAT.as(DeploymentId::new, DeploymentId::text);

  public DeploymentId {
    Identifier.FORMAT.require(text);
  }

  public static DeploymentId of(int index) {
    return new DeploymentId(NUMBERED.of(index));
  }

  @Override
  public String toString() {
    return text;
  }
}
