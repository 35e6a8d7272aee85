package dev.plumbline.runner.node.endpoint;

import dev.plumbline.config.Backpressure;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** For the benchmarks: an endpoint before the server on the given port, until stdin closes. */
final class BareEndpoint {
  private BareEndpoint() {}

  public static void main(String[] arguments) throws IOException {
    List<Backend> backends = List.of(new Backend("127.0.0.1", Integer.parseInt(arguments[0])));
    try (Upstream upstream = new Upstream("key");
        Endpoint endpoint = new Endpoint(upstream, backends, new Backpressure(128, 1), 0)) {
      System.out.println(endpoint.port());
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }
}
