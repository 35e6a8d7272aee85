package dev.plumbline.preview;

import dev.plumbline.config.Deployment;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Timestamp;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.launch.JobSecrets;
import dev.plumbline.plan.Addresses;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.reuse.Backends;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shapes;
import dev.plumbline.state.RecordFormat;
import org.jspecify.annotations.Nullable;

/**
 * {@code servers.json}: whose servers a preview's job has, and how far they are.
 *
 * @param name the run file's {@code name}
 * @param key servers with the same key give the same answers in the same way
 * @param keepSeconds for how long the job may be idle
 * @param detail why the servers are not ready, or why they have failed
 * @param endsAt when the job ends, if no preview comes first
 */
public record PreviewServers(
    String name,
    Sha256 key,
    long keepSeconds,
    State state,
    String detail,
    @Nullable Timestamp endsAt) {
  public static final String FILE = "servers.json";
  public static final RecordFormat<PreviewServers> FORMAT =
      RecordFormat.of("state of a preview's servers", PreviewServers::declare);

  /** The job's stages. */
  public enum State {
    QUEUED,
    LOADING,
    READY,
    ENDED,
    FAILED;

    public boolean isOver() {
      return this == ENDED || this == FAILED;
    }
  }

  public static PreviewServers queued(String name, Sha256 key, long keepSeconds) {
    return new PreviewServers(name, key, keepSeconds, State.QUEUED, "", null);
  }

  public PreviewServers in(State next, String words, @Nullable Timestamp end) {
    return new PreviewServers(name, key, keepSeconds, next, words, end);
  }

  public PreviewServers keeping(long seconds) {
    return new PreviewServers(name, key, seconds, state, detail, endsAt);
  }

  /**
   * Covers the servers, and all else that a job takes from the shell that submits it or runs from
   * its bundle.
   */
  public static Sha256 keyOf(ResolvedPlan plan, Addresses addresses) {
    Backends backends = Backends.of(plan);
    return Sha256.of(
        Canonical.COMPACT,
        Node.Mapping.EMPTY
            .with(
                "deployments",
                Node.of(
                    plan.deployments(),
                    each ->
                        Node.Mapping.EMPTY
                            .with("authored", Deployment.SHAPE.write(each.authored()))
                            .with("fingerprint", backends.fingerprint(each).hex())))
            .with("external", Node.of(plan.externalDeployments(), Deployment.SHAPE::write))
            .with("addresses", Addresses.SHAPE.write(addresses))
            .with("profile", plan.selectedProfile().profileSha256().hex())
            .with("bundle", plan.runtimeBundle().sha256().hex())
            .with("python", plan.client().runtime().pythonExecutable().text())
            .with("secrets", Node.of(JobSecrets.variables(plan), VariableName.SHAPE::write)));
  }

  private static PreviewServers declare(Fields<PreviewServers> f) {
    return new PreviewServers(
        f.key("name", Format.STRING, PreviewServers::name).required(),
        f.key("key", Sha256.SHAPE, PreviewServers::key).required(),
        f.key("keep_seconds", Shapes.LONG_INDEX, PreviewServers::keepSeconds).required(),
        f.key("state", Shapes.choice(State.values()), PreviewServers::state).required(),
        f.key("detail", Format.STRING, PreviewServers::detail).required(),
        f.key("ends_at", Timestamp.SHAPE, PreviewServers::endsAt).orNull());
  }
}
