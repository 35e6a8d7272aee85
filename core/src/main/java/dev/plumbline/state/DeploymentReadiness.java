package dev.plumbline.state;

import dev.plumbline.contracts.DeploymentId;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import org.jspecify.annotations.Nullable;

/** One deployment in a readiness snapshot. */
public record DeploymentReadiness(
    DeploymentId deploymentId,
    String modelAlias,
    ReadinessState state,
    long expectedBackends,
    long readyBackends,
    Publication endpointPublication,
    @Nullable Probe lastProbe) {

  /** Whether the alias's endpoint is open to the client. */
  public enum Publication {
    PENDING,
    PUBLISHED,
    FAILED
  }

  private static final Shape<Publication> PUBLICATION = Shapes.choice(Publication.values());
  static final Shape<DeploymentReadiness> SHAPE = Shapes.object(DeploymentReadiness::declare);

  private static DeploymentReadiness declare(Fields<DeploymentReadiness> f) {
    return new DeploymentReadiness(
        f.key("deployment_id", DeploymentId.SHAPE, DeploymentReadiness::deploymentId).required(),
        f.key("model_alias", Format.STRING, DeploymentReadiness::modelAlias).required(),
        f.key("state", ReadinessState.SHAPE, DeploymentReadiness::state).required(),
        f.key("expected_backends", Shapes.LONG_COUNT, DeploymentReadiness::expectedBackends)
            .required(),
        f.key("ready_backends", Shapes.LONG_INDEX, DeploymentReadiness::readyBackends).required(),
        f.key("endpoint_publication", PUBLICATION, DeploymentReadiness::endpointPublication)
            .required(),
        f.key("last_probe", Probe.SHAPE, DeploymentReadiness::lastProbe).orNull());
  }

  void check(Disagreements.About snapshot, String at) {
    boolean serving =
        readyBackends == expectedBackends && endpointPublication == Publication.PUBLISHED;
    boolean fits =
        switch (state) {
          case PENDING, RESTARTING ->
              readyBackends == 0 && endpointPublication == Publication.PENDING;
          case STARTING -> !serving && endpointPublication != Publication.FAILED;
          case READY -> serving;
          case STOPPED -> readyBackends == 0;
          case FAILED -> true;
        };
    if (!fits || readyBackends > expectedBackends) {
      snapshot.report(
          Code.DEPLOYMENT_STATE,
          at + "/state",
          "is {}, but {} of {} backends are ready and the endpoint is {}",
          state,
          readyBackends,
          expectedBackends,
          endpointPublication);
    }
  }
}
