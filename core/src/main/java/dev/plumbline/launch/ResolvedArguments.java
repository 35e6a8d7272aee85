package dev.plumbline.launch;

import dev.plumbline.config.McpProvider;
import dev.plumbline.config.Server;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import java.util.List;
import java.util.stream.IntStream;

/** A plan's commands and arguments as its jobs use them, with paths and revisions resolved. */
record ResolvedArguments(ResolvedPlan plan) {
  Server server(ResolvedDeployment deployment) {
    Server authored = deployment.authored().server();
    String pointer =
        "/deployments/"
            + plan.deployments().stream()
                .map(ResolvedDeployment::deploymentId)
                .toList()
                .indexOf(deployment.deploymentId())
            + "/server/";
    return new Server(
        authored.type(),
        authored.image(),
        authored.command() == null ? null : at(pointer + "command", authored.command()),
        authored.startupTimeout(),
        authored.distributedInitTimeout(),
        authored.leadBootStandoff(),
        authored.rankLaunchStagger(),
        authored.readinessPath(),
        authored.enableExpertParallel(),
        authored.ioProcessorPlugin(),
        authored.queueBackpressure(),
        at(pointer + "extra_args", authored.extraArgs()),
        authored.environment());
  }

  List<McpProvider> tools() {
    List<McpProvider> authored = plan.invocation().authored().mcpProviders();
    return IntStream.range(0, authored.size())
        .mapToObj(i -> tool("/invocation/mcp_providers/" + i + "/", authored.get(i)))
        .toList();
  }

  private McpProvider tool(String pointer, McpProvider authored) {
    return authored instanceof McpProvider.Stdio stdio
        ? new McpProvider.Stdio(
            stdio.name(),
            at(pointer + "command", List.of(stdio.command())).getFirst(),
            at(pointer + "args", stdio.args()),
            stdio.environment())
        : authored;
  }

  private List<String> at(String pointer, List<String> authored) {
    return plan.extraInputs().arguments().getOrDefault(pointer, authored);
  }
}
