package dev.plumbline.launch;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Binding;
import dev.plumbline.config.Deployment;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.text.Scrubber;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The secrets that a plan's jobs are given. */
public final class JobSecrets {
  private JobSecrets() {}

  /** The variables that a job takes them from. */
  public static List<VariableName> variables(ResolvedPlan plan) {
    Stream<Binding> bindings =
        Stream.concat(
            plan.allDeployments().stream()
                .map(Deployment::server)
                .flatMap(server ->
                    Stream.concat(
                        server.environment().values().stream(),
                        Stream.ofNullable(server.apiKey()))),
            plan.invocation().authored().mcpProviders().stream()
                .flatMap(tools -> tools.bindings().values().stream()));
    return Stream.of(
            bindings
                .filter(Binding.Secret.class::isInstance)
                .map(secret -> ((Binding.Secret) secret).environment()),
            plan.hostedProviders().stream()
                .flatMap(provider -> Stream.ofNullable(provider.apiKey())),
            plan.extraInputs().secrets().stream(),
            Stream.ofNullable(plan.builder().recipe()).flatMap(code -> code.secrets().stream()))
        .flatMap(each -> each)
        .distinct()
        .toList();
  }

  /** Knows the secrets of a job with this environment. */
  public static Scrubber scrubber(ResolvedPlan plan, Map<String, String> environment) {
    return Scrubber.of(
        environment,
        variables(plan).stream().map(VariableName::text).toList(),
        requireNonNullElse(plan.notSecret(), List.of()));
  }
}
