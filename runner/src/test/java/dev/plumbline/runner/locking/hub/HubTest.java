package dev.plumbline.runner.locking.hub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.RunnerException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HubTest {
  private static final String COMMIT = "a".repeat(40);
  private static final String TOKEN = "hf_canary";
  private static final Hub.Repository MODEL = new Hub.Repository("model", "org/model");

  private final List<String> requests = new CopyOnWriteArrayList<>();
  private HttpServer hub;
  private HttpServer storage;
  @TempDir Path folder;

  @BeforeEach
  void start() throws IOException {
    hub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    storage = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    hub.start();
    storage.start();
  }

  @AfterEach
  void stop() {
    hub.stop(0);
    storage.stop(0);
  }

  @Test
  void readsSizesOverPagesAndSendsTheTokenToTheHubAlone() throws RunnerException {
    answer(hub, "/api/models/org/model/revision/", 200, "{\"sha\": \"" + COMMIT + "\"}");
    answer(
        hub,
        "/api/models/org/model/tree/",
        200,
        "[{\"path\": \"config.json\", \"size\": 9}, {\"path\": \"a.safetensors\", \"size\": 100}]",
        "Link",
        "<" + address(hub) + "/more>; rel=\"next\"");
    answer(hub, "/more", 200, "[{\"path\": \"b.safetensors\", \"size\": 20}]");
    answer(hub, "/org/model/resolve/" + COMMIT, 302, "", "Location", address(storage) + "/blob");
    answer(
        storage,
        "/blob",
        200,
        "{\"model_type\": \"mamba\", \"num_attention_heads\": 4, \"limit\": [0.0, Infinity]}");

    LockedModel model = client().model("org/model", client().commit(MODEL, "refs/pr/1"));

    assertThat(model).isEqualTo(new LockedModel("mamba", 4, null, false, 120L, null, null));
    assertThat(requests)
        .startsWith("/api/models/org/model/revision/refs%2Fpr%2F1 Bearer " + TOKEN)
        .endsWith("/org/model/resolve/" + COMMIT + "/config.json Bearer " + TOKEN, "/blob null")
        .noneMatch(request -> request.contains("safetensors"));
  }

  @Test
  void tellsAnUnknownRevisionFromAnUnknownModel() {
    answer(hub, "/api/models/org/model/revision/main", 200, "{}");

    assertThatThrownBy(() -> client().commit(MODEL, "v9"))
        .hasMessage("`org/model` has no revision `v9`");
    assertThatThrownBy(() -> client().commit(new Hub.Repository("model", "org/other"), "v9"))
        .hasMessage("the Hub has no model `org/other` that you may read: it answers 404");
  }

  @Test
  void failingHubIsUnavailable() {
    answer(hub, "/api/models/org/model/revision/busy", 503, "");
    answer(hub, "/api/models/org/model/revision/loop", 302, "", "Location", "loop");
    answer(hub, "/api/models/org/model/revision/portal", 200, "<html>");

    for (String revision : List.of("busy", "loop", "portal")) {
      assertThat(RunnerException.catching("", () -> client().commit(MODEL, revision)).diagnostics())
          .extracting(Diagnostic::code)
          .containsExactly(Code.UNAVAILABLE);
    }
    Hub client = client();
    hub.stop(0);
    assertThatThrownBy(() -> client.commit(MODEL, "main"))
        .hasMessageEndingWith("cannot be reached: the connection was refused");
  }

  @Test
  void malformedTokenIsNotEchoed() {
    Hub client =
        new Hub(new Host(folder, Map.of("HF_ENDPOINT", address(hub), "HF_TOKEN", "can\nary")));

    assertThatThrownBy(() -> client.commit(MODEL, "main"))
        .hasMessageEndingWith("an address, or the token, is not well formed");
  }

  @Test
  void waitsOutARateLimitAndReadsTheTokenFile() throws Exception {
    Files.writeString(folder.resolve("secret"), TOKEN + "\n");
    hub.createContext(
        "/",
        exchange -> {
          requests.add(exchange.getRequestHeaders().getFirst("Authorization"));
          exchange.getResponseHeaders().add("RateLimit", "\"api\";r=0;t=0");
          exchange.sendResponseHeaders(requests.size() < 3 ? 429 : 200, 0);
          exchange.getResponseBody().write(("{\"sha\": \"" + COMMIT + "\"}").getBytes(UTF_8));
          exchange.close();
        });
    Hub client =
        new Hub(new Host(folder, Map.of("HF_ENDPOINT", address(hub), "HF_TOKEN_PATH", "secret")));
    assertThat(client.commit(MODEL, "main").commit()).isEqualTo(COMMIT);
    assertThat(requests).hasSize(3).containsOnly("Bearer " + TOKEN);
  }

  @Test
  void givesAProxyItsPassword() throws Exception {
    try (ServerSocket proxy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Thread.ofVirtual()
          .start(() -> {
            try (Socket tunnel = proxy.accept()) {
              new BufferedReader(new InputStreamReader(tunnel.getInputStream(), UTF_8))
                  .lines()
                  .takeWhile(line -> !line.isEmpty())
                  .forEach(requests::add);
              tunnel
                  .getOutputStream()
                  .write("HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n".getBytes(UTF_8));
            } catch (IOException failure) {
              throw new UncheckedIOException(failure);
            }
          });
      Hub client =
          new Hub(
              new Host(
                  folder,
                  Map.of(
                      "HF_ENDPOINT",
                      "https://hub.invalid",
                      "HF_TOKEN",
                      TOKEN,
                      "https_proxy",
                      "http://me:p%40ss@127.0.0.1:" + proxy.getLocalPort())));
      assertThatThrownBy(() -> client.commit(MODEL, "main"))
          .hasMessageEndingWith("the proxy wants a user and a password that it accepts");
    }
    assertThat(requests)
        .startsWith("CONNECT hub.invalid:443 HTTP/1.1")
        .contains("Proxy-Authorization: Basic bWU6cEBzcw==")
        .noneMatch(line -> line.contains(TOKEN));
  }

  private Hub client() {
    return new Hub(new Host(folder, Map.of("HF_ENDPOINT", address(hub) + "/", "HF_TOKEN", TOKEN)));
  }

  private static String address(HttpServer server) {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private void answer(HttpServer server, String path, int status, String body, String... header) {
    server.createContext(
        path,
        exchange -> {
          requests.add(
              exchange.getRequestURI().getRawPath()
                  + " "
                  + exchange.getRequestHeaders().getFirst("Authorization"));
          if (header.length > 0) {
            exchange.getResponseHeaders().add(header[0], header[1]);
          }
          exchange.sendResponseHeaders(status, 0);
          exchange.getResponseBody().write(body.getBytes(UTF_8));
          exchange.close();
        });
  }
}
