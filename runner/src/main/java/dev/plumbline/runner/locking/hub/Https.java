package dev.plumbline.runner.locking.hub;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.text.Words;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Requests to one service. The token is sent only to that service, even after a redirect. */
final class Https implements AutoCloseable {
  static final int OK = 200;

  private static final Duration DEADLINE = Duration.ofSeconds(20);
  private static final int MOST_REDIRECTS = 10;
  private static final int MOST_RETRIES = 3;
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);
  private static final long MOST_BYTES = 64 << 20;
  private static final String WAY_ROUND =
      "check the network, `HF_ENDPOINT` and `HTTPS_PROXY`; or set `HF_HUB_OFFLINE=1` to use the local cache";

  static {
    // By default, the JDK sends no password to the proxy of an HTTPS request. It reads this before
    // its first request.
    System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
  }

  private final Host host;
  private final String base;
  private final @Nullable String token;
  private @Nullable HttpClient client;

  Https(Host host, String base, @Nullable String token) {
    this.host = host;
    this.base = base.replaceFirst("/+$", "");
    this.token = token == null || token.isBlank() ? null : token.strip();
  }

  /**
   * {@code address} is a path relative to the service's URL, or a whole URL. Throws if the service
   * fails.
   */
  HttpResponse<byte[]> get(String address) throws RunnerException {
    try {
      URI target = URI.create(address.startsWith("/") ? base + address : address);
      for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
        HttpResponse<byte[]> response = sendUntilAdmitted(target);
        Optional<String> next = response.headers().firstValue("location");
        if (response.statusCode() == 407) {
          throw unreachable("the proxy wants a user and a password that it accepts");
        }
        if (response.statusCode() >= 500 || response.statusCode() == 429) {
          throw unreachable("it answers " + response.statusCode());
        }
        if (response.statusCode() / 100 != 3 || next.isEmpty()) {
          return response;
        }
        target = target.resolve(next.get());
      }
      throw unreachable("it redirects without end");
    } catch (IllegalArgumentException _) {
      // The JDK's message could quote the token.
      throw unreachable("an address, or the token, is not well formed");
    }
  }

  /** The Hub limits how often it may be asked, and its answer says how long to wait. */
  private HttpResponse<byte[]> sendUntilAdmitted(URI target) throws RunnerException {
    HttpResponse<byte[]> response = send(target);
    for (int retries = 0; response.statusCode() == 429 && retries < MOST_RETRIES; retries++) {
      HttpHeaders headers = response.headers();
      long seconds =
          headers
              .firstValue("retry-after")
              .or(() ->
                  headers
                      .firstValue("ratelimit")
                      .map(limit -> limit.replaceFirst(".*\\bt=(\\d+).*", "$1")))
              .filter(text -> text.matches("[0-9]{1,9}"))
              .map(Long::valueOf)
              .orElse(1L << retries);
      if (seconds > LONGEST_WAIT.toSeconds()) {
        break;
      }
      Interrupt.sleep(Duration.ofSeconds(seconds));
      response = send(target);
    }
    return response;
  }

  private HttpResponse<byte[]> send(URI target) throws RunnerException {
    HttpRequest.Builder request = HttpRequest.newBuilder(target).header("User-Agent", "plumbline");
    if (token != null && origin(target).equals(origin(URI.create(base)))) {
      request.header("Authorization", "Bearer " + token);
    }
    HttpClients.proxyCredentials(host, target)
        .ifPresent(value -> request.header("Proxy-Authorization", value));
    if (client == null) {
      client = HttpClients.client(host);
    }
    try {
      return client
          .sendAsync(
              request.build(),
              HttpResponse.BodyHandlers.limiting(
                  HttpResponse.BodyHandlers.ofByteArray(), MOST_BYTES))
          .get(DEADLINE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException failure) {
      throw unreachable(reason(requireNonNull(failure.getCause())));
    } catch (TimeoutException _) {
      throw unreachable("it gave no answer within " + Words.duration(DEADLINE.toSeconds()));
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw unreachable("the request was interrupted");
    }
  }

  private static String origin(URI address) {
    return (address.getScheme() + "://" + address.getHost() + ":" + address.getPort())
        .toLowerCase(Locale.ROOT);
  }

  private static String reason(Throwable failure) {
    if (Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(UnresolvedAddressException.class::isInstance)) {
      return "its name is not known";
    }
    return switch (failure) {
      case SSLException _ -> "its certificate is not trusted; `SSL_CERT_FILE` names those that are";
      case ConnectException _ -> "the connection was refused";
      default -> "the connection failed";
    };
  }

  private RunnerException unreachable(String reason) {
    return RunnerException.of(Code.UNAVAILABLE, "the Hub at {} cannot be reached: {}", base, reason)
        .help(WAY_ROUND);
  }

  @Override
  public void close() {
    if (client != null) {
      client.shutdownNow();
    }
  }
}
