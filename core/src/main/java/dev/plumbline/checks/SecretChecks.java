package dev.plumbline.checks;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.config.Binding;
import dev.plumbline.config.Deployment;
import dev.plumbline.config.Invocation;
import dev.plumbline.config.McpProvider;
import dev.plumbline.config.Server;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Intent;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Characters;
import dev.plumbline.text.Secrets;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Keeps values that are named like secrets out of the plan. */
final class SecretChecks {
  static final String USE_A_REFERENCE =
      "pass a secret under `environment`, as `NAME: {type: secret, environment: NAME}`";

  private static final Pattern ASSIGNMENT =
      Pattern.compile("(?U)(?:^|[,{;?&\\s])[\"']?([A-Za-z][A-Za-z0-9_.-]*+)[\"']?\\s*+[:=]");
  private static final Pattern AUTHORIZATION =
      Pattern.compile("(?i)\\bauthorization[\"']?\\s*+[:=]\\s*+\\S");

  /** A name and a value of some length inside a longer text, as in `-c "serve --api-key ..."`. */
  private static final Pattern EMBEDDED =
      Pattern.compile("(?<![\\w.-])(?:(--[\\w.-]++)\\s++|([\\w.-]++)=)(?=[^\\s,$]{8})");

  private SecretChecks() {}

  static void check(Intent intent, Findings findings) {
    for (Located<Deployment> deployment : intent.deployments()) {
      Located<Server> server = deployment.part("server", Deployment::server);
      environment(server.part("environment", Server::environment), findings);
      arguments(server.at("extra_args"), SecretChecks::isSecretServerArgument, findings);
      arguments(server.at("command"), SecretChecks::isSecretServerArgument, findings);
    }
    for (Located<McpProvider> provider :
        intent.invocation().items("mcp_providers", Invocation::mcpProviders)) {
      if (provider.value() instanceof McpProvider.Stdio stdio) {
        environment(new Located<>(stdio.environment(), provider.at("environment")), findings);
        arguments(provider.at("args"), SecretChecks::isSecretToolArgument, findings);
      }
    }
    if (intent.builder() != null) {
      SecretKeys.inBuilder(intent.builder(), findings);
    }
  }

  private static void environment(Located<Map<String, Binding>> environment, Findings findings) {
    environment
        .value()
        .forEach((name, binding) -> {
          if (binding instanceof Binding.Literal literal
              && (Secrets.isSecretName(name) || embedsSecret(literal.value()))
              && !findings.isFull()) {
            findings.conceal(environment.at(name, "value"));
            findings
                .report(
                    ruleFor(name, Code.SECRET_LITERAL),
                    environment.at(name),
                    Secrets.isSecretName(name)
                        ? "`{}` is named like a secret, but its value is written here"
                        : "the value of `{}` holds a secret",
                    name)
                .given(environment.at(name))
                .help(
                    "write `{type: secret, environment: {}}`, and export the variable when you submit",
                    name);
          }
        });
  }

  private static void arguments(Place list, Predicate<String> isSecret, Findings findings) {
    List<Place> items = list.items();
    for (int i = 0; i < items.size(); i++) {
      String item = items.get(i).string();
      if (item == null || !isSecret.test(item)) {
        continue;
      }
      String name = nameOf(item);
      boolean isFlag = name.startsWith("-");
      if (!isFlag || !name.equals(item)) {
        findings.conceal(items.get(i));
      } else if (i + 1 < items.size()) {
        findings.conceal(items.get(i + 1));
      }
      findings
          .report(
              ruleFor(item, Code.SECRET_ARGUMENT),
              items.get(i),
              "{} passes a secret on the command line, where others can read it",
              isFlag ? "`" + name + "`" : "this")
          .help("remove it; {}", USE_A_REFERENCE);
    }
  }

  private static String nameOf(String item) {
    return Characters.firstWord(beforeEquals(Characters.strip(item)));
  }

  /** A few names belong to the {@code credential} rule wherever they are found. */
  static Code ruleFor(String name, Code otherwise) {
    return Secrets.isCredentialName(name) ? Code.CREDENTIAL : otherwise;
  }

  private static boolean isSecretToolArgument(String item) {
    return Secrets.isSecretName(nameOf(item)) || embedsSecret(item);
  }

  private static boolean isSecretServerArgument(String item) {
    int equals = item.indexOf('=');
    String payload = item.startsWith("--") ? (equals < 0 ? "" : item.substring(equals + 1)) : item;
    return (item.startsWith("-") && Secrets.isSecretName(beforeEquals(item)))
        || assignsSecret(payload)
        || embedsSecret(payload);
  }

  private static boolean embedsSecret(String text) {
    return AUTHORIZATION.matcher(text).find()
        || EMBEDDED
            .matcher(text)
            .results()
            .map(match -> requireNonNullElse(match.group(1), match.group(2)))
            .anyMatch(name -> !name.equals("key") && Secrets.isSecretKey(name));
  }

  private static boolean assignsSecret(String payload) {
    return ASSIGNMENT
            .matcher(payload)
            .results()
            .anyMatch(match -> Secrets.isSecretKey(match.group(1)))
        || SecretKeys.inJson(payload);
  }

  private static String beforeEquals(String item) {
    return item.substring(0, Server.flagOf(item).length());
  }
}
