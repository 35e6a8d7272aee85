package dev.plumbline.runner.node.serving;

import dev.plumbline.runner.node.Logs;
import dev.plumbline.runner.node.endpoint.Backend;
import dev.plumbline.runner.node.endpoint.Endpoint;
import dev.plumbline.runner.node.endpoint.Route;
import dev.plumbline.runner.node.endpoint.Upstream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Reaches external servers through an endpoint of the job. */
final class HttpConnection implements Servers.Connection {
  private static final int LONGEST_QUOTE = 200;

  private final Upstream upstream;
  private final Endpoint endpoint;
  private final TestRequest request;
  private final Logs logs;
  private final List<Backend> backends = new ArrayList<>();

  HttpConnection(Upstream upstream, Endpoint endpoint, TestRequest request, Logs logs) {
    this.upstream = upstream;
    this.endpoint = endpoint;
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
  public CompletableFuture<Optional<String>> test(int server, Duration timeout) {
    Backend backend = backends.get(server);
    return CompletableFuture.supplyAsync(
        () -> objection(upstream.ask(backend, request.path(), request.body(), timeout)),
        Thread::startVirtualThread);
  }

  private Optional<String> objection(Optional<Upstream.Answer> reply) {
    if (reply.isEmpty()) {
      return Optional.of("does not answer");
    }
    String text = logs.scrub(reply.get().text().strip());
    return reply
        .filter(answer -> answer.status() != 200)
        .map(answer ->
            "answers with status "
                + answer.status()
                + ": "
                + text.substring(0, Math.min(text.length(), LONGEST_QUOTE)));
  }
}
