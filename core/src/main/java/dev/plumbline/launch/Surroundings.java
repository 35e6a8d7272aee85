package dev.plumbline.launch;

import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a job finds on its node that affects how one deployment's servers are started.
 *
 * @param hubCache the folder in which files from the Hub are kept
 * @param isStaged whether that folder has all that the servers need from the Hub
 * @param variables the names of the job's variables
 * @param certificates the files of trusted certificates that those variables name
 * @param enrootsVariables the variables that the site's configuration of Enroot refers to
 * @param release the version of a server that has no image, if it is known
 */
public record Surroundings(
    AbsolutePath hubCache,
    boolean isStaged,
    Set<String> variables,
    List<AbsolutePath> certificates,
    List<String> enrootsVariables,
    @Nullable String release) {
  /** Each names a file of trusted certificates. The first that is set has priority. */
  public static final List<String> CERTIFICATE_VARIABLES =
      List.of("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE");

  /**
   * How to reach the Hub and the other nodes. These settings belong to the site, and change no row.
   */
  private static final Pattern SITE_SETTING =
      Pattern.compile(
          "HF_(ENDPOINT|TOKEN|HUB_(OFFLINE|DISABLE_\\w+|\\w+_TIMEOUT))|(?i:(https?|no|all)_proxy)|(NCCL|GLOO|UCX|FI|MELLANOX|TIKTOKEN)_\\w+|"
              + String.join("|", CERTIFICATE_VARIABLES));

  /** Placeholder values, for showing a plan before there is a job. */
  public static Surroundings example(ResolvedPlan plan, ResolvedDeployment deployment) {
    return new Surroundings(
        new AbsolutePath("/HUB_CACHE"),
        HubInput.canBeOffline(plan, deployment),
        Set.of(),
        List.of(),
        List.of(),
        null);
  }

  /** What a step needs for Enroot to find its own folders. */
  List<String> forEnroot() {
    return Stream.concat(
            Containers.FOR_ENROOT.stream(), enrootsVariables.stream().filter(variables::contains))
        .distinct()
        .toList();
  }

  /** The job's variables that a container gets, whatever its runtime. */
  List<String> inherited() {
    return variables.stream().filter(SITE_SETTING.asMatchPredicate()).sorted().toList();
  }
}
