package dev.plumbline.runner.locking.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.launch.Surroundings;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ProxySelector;
import java.net.SocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Makes an HTTP client that uses the proxy and the certificates that Python's tools use here. */
public final class HttpClients {
  private static final List<String> SYSTEM_CERTIFICATES =
      List.of(
          "/etc/ssl/certs/ca-certificates.crt",
          "/etc/pki/tls/certs/ca-bundle.crt",
          "/etc/ssl/ca-bundle.pem");

  private HttpClients() {}

  static HttpClient client(Host host) throws RunnerException {
    HttpClient.Builder client =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).proxy(new Proxies(host));
    trust(host).ifPresent(client::sslContext);
    return client.build();
  }

  /** Empty if this machine has no file of certificates. */
  public static Optional<SSLContext> trust(Host host) throws RunnerException {
    Optional<Path> certificates =
        Stream.concat(
                Surroundings.CERTIFICATE_VARIABLES.stream()
                    .flatMap(name -> host.setting(name).stream()),
                SYSTEM_CERTIFICATES.stream())
            .map(Path::of)
            .filter(Reads::isRegularFile)
            .findFirst();
    return certificates.isPresent() ? Optional.of(trusting(certificates.get())) : Optional.empty();
  }

  /** The header's value, if the address of the proxy for this target has a user and a password. */
  static Optional<String> proxyCredentials(Host host, URI target) {
    return new Proxies(host)
        .address(target)
        .map(URI::getUserInfo)
        .map(user -> "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8)));
  }

  private static SSLContext trusting(Path certificates) throws RunnerException {
    try (InputStream input = Files.newInputStream(certificates)) {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509").generateCertificates(input)) {
        store.setCertificateEntry(Integer.toString(store.size()), certificate);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (IOException | GeneralSecurityException _) {
      throw RunnerException.of(
              Code.UNAVAILABLE, "the certificates in `{}` cannot be read", certificates)
          .help("set `SSL_CERT_FILE` to a file of PEM certificates");
    }
  }

  private static final class Proxies extends ProxySelector {
    private final Host host;

    Proxies(Host host) {
      this.host = host;
    }

    Optional<URI> address(URI target) {
      boolean isExempt =
          Stream.of(setting("no_proxy").orElse("").split(",", -1))
              .map(name -> name.strip().replaceFirst("^\\*?\\.", ""))
              .anyMatch(name -> name.equals("*") || ("." + target.getHost()).endsWith("." + name));
      return setting(target.getScheme() + "_proxy")
          .filter(_ -> !isExempt)
          .map(address -> URI.create(address.contains("://") ? address : "http://" + address));
    }

    @Override
    public List<Proxy> select(URI target) {
      return List.of(
          address(target)
              .map(proxy ->
                  new Proxy(
                      Proxy.Type.HTTP,
                      InetSocketAddress.createUnresolved(
                          proxy.getHost(), proxy.getPort() < 0 ? 80 : proxy.getPort())))
              .orElse(Proxy.NO_PROXY));
    }

    @Override
    public void connectFailed(URI target, SocketAddress proxy, IOException failure) {
      // There is no other proxy to try, and the request reports its own failure.
    }

    private Optional<String> setting(String name) {
      return host.setting(name).or(() -> host.setting(name.toUpperCase(Locale.ROOT)));
    }
  }
}
