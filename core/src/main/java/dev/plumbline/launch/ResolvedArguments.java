package dev.plumbline.launch;

import dev.plumbline.config.McpProvider;
import dev.plumbline.config.Server;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.plan.ResolvedDeployment;
import dev.plumbline.plan.ResolvedPlan;
import dev.plumbline.servers.Arguments;
import dev.plumbline.servers.ExtraModel;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.wire.Download;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A plan's commands and arguments as its jobs use them, with paths and revisions resolved. */
record ResolvedArguments(ResolvedPlan plan) {
  Server server(ResolvedDeployment deployment, AbsolutePath hubCache) {
    Server authored = deployment.authored().server();
    String pointer =
        "/deployments/"
            + plan.deployments().stream()
                .map(ResolvedDeployment::deploymentId)
                .toList()
                .indexOf(deployment.deploymentId())
            + "/server/";
    return authored.withArguments(
        authored.command() == null ? null : at(pointer + "command", authored.command()),
        withSnapshots(at(pointer + "extra_args", authored.extraArgs()), authored, hubCache));
  }

  /**
   * vLLM takes no revision for an adapter, so such a model is given as the folder of its pinned
   * commit.
   */
  private List<String> withSnapshots(
      List<String> arguments, Server authored, AbsolutePath hubCache) {
    List<String> replaced = new ArrayList<>(arguments);
    for (ExtraModel model : ServerKind.of(authored).extraModels(authored)) {
      HubInput.pinned(Download.Part.MODEL, model.hubKey(), plan.extraInputs().pins())
          .ifPresent(input ->
              replaced.set(
                  model.item(),
                  Arguments.replace(
                      replaced.get(model.item()),
                      model.source(),
                      input.snapshot(hubCache).text())));
    }
    return replaced;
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
