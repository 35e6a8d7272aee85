package dev.plumbline.runner.node.serving;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.config.Binding;
import dev.plumbline.config.Deployment;
import dev.plumbline.document.Node;
import dev.plumbline.runner.node.Logs;
import dev.plumbline.runner.node.endpoint.Backend;
import dev.plumbline.runner.node.endpoint.Endpoint;
import dev.plumbline.runner.node.endpoint.Route;
import dev.plumbline.runner.node.endpoint.Upstream;
import dev.plumbline.runner.system.Json;
import dev.plumbline.text.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Reaches external servers through an endpoint of the job. */
final class HttpConnection implements Servers.Connection {

  private static final int LONGEST_QUOTE = 200;

  private final Upstream upstream;
  private final Endpoint endpoint;
  private final Deployment deployment;
  private final TestRequest request;
  private final Logs logs;
  private final List<Backend> backends = new ArrayList<>();

  HttpConnection(
      Upstream upstream, Endpoint endpoint, Deployment deployment, TestRequest request, Logs logs) {
    this.upstream = upstream;
    this.endpoint = endpoint;
    this.deployment = deployment;
    this.request = request;
    this.logs = logs;
  }

  @Override
  public Route route() {
    return endpoint;
  }

  @Override
  public void add(String url) {
    backends.add(Backend.external(url));
    endpoint.add(backends.getLast());
  }

  @Override
  public CompletableFuture<Optional<Complaint>> test(int server, Duration timeout) {
    Backend backend = backends.get(server);
    return CompletableFuture.supplyAsync(
        () -> complaint(backend, timeout), Thread::startVirtualThread);
  }

  private Optional<Complaint> complaint(Backend backend, Duration timeout) {
    Optional<Upstream.Answer> models = upstream.ask(backend, "/v1/models", null, timeout);
    Optional<Complaint> otherModel = models.flatMap(this::otherModel);
    if (otherModel.isPresent()) {
      return otherModel;
    }
    Upstream.Answer reply =
        models
            .flatMap(_ -> upstream.ask(backend, request.path(), request.body(), timeout))
            .orElse(null);
    if (reply == null) {
      return Optional.of(new Complaint("does not answer", true));
    }
    return Optional.of(
            new Complaint(
                "answers with status "
                    + reply.status()
                    + ": "
                    + quote(reply.text())
                    + aboutKey(reply.status()),
                reply.status() >= 500))
        .filter(_ -> reply.status() != 200);
  }

  /**
   * Some servers answer for any name, so only their list shows the mistake. Ollama adds a tag to a
   * name.
   */
  private Optional<Complaint> otherModel(Upstream.Answer list) {
    String name = deployment.nameInRequests();
    List<String> served =
        Json.parse(list.text().getBytes(UTF_8)).stream()
            .flatMap(body -> Json.items(body.get("data")).stream())
            .flatMap(model ->
                model.get("id") instanceof Node.Scalar id ? Stream.of(id.text()) : Stream.empty())
            .toList();
    return served.isEmpty() || served.contains(name) || served.contains(name + ":latest")
        ? Optional.empty()
        : Optional.of(
            new Complaint(
                Words.fill(
                    "serves {}, and not `{}` (`served_model_name` gives a model another name)",
                    quote(Words.and(Words.quoted(served))),
                    name),
                true));
  }

  private String aboutKey(int status) {
    if (status != 401 && status != 403) {
      return "";
    }
    Binding.Secret key = deployment.server().apiKey();
    return key == null
        ? " (the deployment has no `api_key`)"
        : Words.fill(" (the key comes from `{}`)", key.environment());
  }

  private String quote(String text) {
    String scrubbed = logs.scrub(text.strip());
    return scrubbed.substring(0, Math.min(scrubbed.length(), LONGEST_QUOTE));
  }
}
