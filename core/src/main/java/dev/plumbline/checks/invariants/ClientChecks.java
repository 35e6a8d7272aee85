package dev.plumbline.checks.invariants;

import dev.plumbline.config.Client;
import dev.plumbline.config.Dependencies;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.McpProvider;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.python.Requirement;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Repeats;
import dev.plumbline.text.SecretReference;
import dev.plumbline.text.WebAddress;
import java.util.List;

/** The client's packages and tool servers. */
public final class ClientChecks {
  private ClientChecks() {}

  public static void check(Intent intent, Findings findings) {
    dependencies(intent.client().part("dependencies", Client::dependencies), findings);
    Repeats names =
        new Repeats(
            Code.MCP_UNIQUE, "the provider name", "give each provider a name of its own", findings);
    for (Located<McpProvider> provider :
        intent.invocation().items("mcp_providers", Invocation::mcpProviders)) {
      names.see(provider.value().name().text(), provider.at("name"));
      if (provider.value() instanceof McpProvider.Remote remote) {
        endpoint(
            Code.MCP_ENDPOINT,
            new Located<>(withoutReferences(remote.endpoint()), provider.at("endpoint")),
            findings);
      }
    }
  }

  /** Some servers take their key in the path or the query. */
  private static String withoutReferences(String url) {
    String[] parts = url.split("\\?", 2);
    boolean queryHasKey = parts.length > 1 && !SecretReference.variablesIn(parts[1]).isEmpty();
    return SecretReference.replace(queryHasKey ? parts[0] : url, _ -> "key");
  }

  static void endpoint(Code code, Located<String> url, Findings findings) {
    if (!WebAddress.isPlain(url.value())) {
      findings
          .report(
              code,
              url.place(),
              "`endpoint` must be an http(s) URL with a host, a valid port, and no user, query or fragment")
          .help(
              "write it like `https://example.org:8443/path`, and give any key through `api_key`");
    }
  }

  public static void distinct(List<Located<Requirement>> requirements, Findings findings) {
    Repeats names =
        new Repeats(
            Code.REQUIREMENT_UNIQUE, "the package", "join the two, as in `name>=1,<2`", findings);
    requirements.forEach(
        requirement -> names.see(requirement.value().packageName(), requirement.place()));
  }

  private static void dependencies(Located<Dependencies> located, Findings findings) {
    List<Requirement> requirements = located.value().requirements();
    if ((requirements == null) == (located.value().lockFile() == null)) {
      findings
          .report(
              Code.DEPENDENCY_SOURCE,
              located.at("requirements"),
              requirements == null
                  ? "`requirements` is null, and there is no `lock_file` in its place"
                  : "`requirements` and `lock_file` are both given")
          .atKey()
          .beside(located.at("lock_file"), "this is the other source of packages")
          .help(
              requirements == null
                  ? "list the packages, or remove the key"
                  : "keep one of the two");
    } else if (requirements != null) {
      distinct(Located.each(requirements, located.at("requirements")), findings);
    }
  }
}
