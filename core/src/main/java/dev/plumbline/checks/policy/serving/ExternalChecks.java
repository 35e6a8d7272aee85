package dev.plumbline.checks.policy.serving;

import dev.plumbline.config.Deployment;
import dev.plumbline.config.Server;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.plan.Addresses;
import dev.plumbline.resolve.Intent;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.shape.Repeats;
import dev.plumbline.text.WebAddress;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The keys that only an external server has, and those that it cannot have. */
public final class ExternalChecks {
  private static final Set<String> ONLY_EXTERNAL = Set.of("urls", "api_key");
  private static final Set<String> FOR_ANY_SERVER = Set.of("type", "queue_backpressure");

  /** Plain characters, and no route after {@code /v1}. */
  private static final Pattern ADDRESS = Pattern.compile("(?!.*/v1/.)[\\w:/.~\\[\\]-]+");

  private ExternalChecks() {}

  public static void check(Intent intent, Findings findings) {
    for (Located<Deployment> deployment : intent.deployments()) {
      keysIn(deployment.at("server"))
          .filter(ONLY_EXTERNAL::contains)
          .forEach(key ->
              refuse(
                  deployment.at("server", key),
                  deployment,
                  "remove it, or write `type: external` if the server is already running",
                  findings));
    }
    for (Located<Deployment> deployment : intent.external()) {
      Stream.concat(
              Stream.of(deployment.at("resources"), deployment.at("topology")).filter(Place::isSet),
              keysIn(deployment.at("server"))
                  .filter(key -> !ONLY_EXTERNAL.contains(key) && !FOR_ANY_SERVER.contains(key))
                  .map(key -> deployment.at("server", key)))
          .forEach(place ->
              refuse(
                  place, deployment, "remove it: the job does not start these servers", findings));
      urls(deployment.part("server", Deployment::server), findings);
    }
  }

  private static Stream<String> keysIn(Place server) {
    return server.node() instanceof Node.Mapping written
        ? written.entries().stream().map(Node.Entry::name).filter(key -> server.at(key).isSet())
        : Stream.empty();
  }

  private static void refuse(
      Place key, Located<Deployment> deployment, String help, Findings findings) {
    findings
        .report(
            Code.SERVER_EXTERNAL,
            key,
            "{} is not used by a server of type `{}`",
            key.name(),
            ServerKind.of(deployment.value().server()).type())
        .atKey()
        .beside(deployment.at("server", "type"), "the type is set here")
        .help("{}", help);
  }

  private static void urls(Located<Server> server, Findings findings) {
    if (server.value().urls() == null) {
      findings
          .report(
              Code.SERVER_EXTERNAL, server.at("urls"), "a server of type `external` has no `urls`")
          .given(server.place())
          .help("list the address of each server, as in `urls: [http://gpu-7:8000/v1]`");
      return;
    }
    Repeats repeats =
        new Repeats(Code.SERVER_EXTERNAL, "the server", "list each server once", findings);
    for (Located<String> url : Located.each(server.value().urls(), server.at("urls"))) {
      if (WebAddress.isPlain(url.value()) && ADDRESS.matcher(url.value()).matches()) {
        repeats.see(Addresses.root(url.value()), url.place());
      } else {
        findings
            .report(Code.SERVER_EXTERNAL, url.place(), "this is not the address of a server")
            .help(
                "write `http://` or `https://`, the host, the port and a path that ends at `/v1`, as in `http://gpu-7:8000/v1`; give any key through `api_key`");
      }
    }
  }
}
