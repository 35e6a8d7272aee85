package dev.plumbline.runner.node;

import dev.plumbline.launch.ServerProcess;
import java.io.IOException;
import java.io.OutputStream;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Finds free ports on one node, and keeps other jobs off them. A server may take minutes to bind
 * its port, so the UDP port of the same number is held meanwhile: that goes when we do.
 */
public final class PortHolder implements AutoCloseable {
  public static final String ROLE = "ports";

  /** Above it, the kernel gives ports to outgoing connections. */
  private static final int LAST_PORT = 32_767;

  private final List<DatagramSocket> held = new ArrayList<>();

  /** On another node: prints the ports, and holds them until stdin closes. */
  public static void serve(List<String> wanted) {
    try (PortHolder holder = new PortHolder()) {
      System.out.println(
          ROLE
              + " "
              + holder.hold(wanted.stream().map(Integer::valueOf).toList()).stream()
                  .map(Object::toString)
                  .collect(Collectors.joining(" ")));
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException _) {
      // The job is gone.
    }
  }

  /** Each wanted port, or another in its place. It is shorter if the node has too few. */
  List<Integer> hold(List<Integer> wanted) {
    List<Integer> ports = new ArrayList<>();
    for (int first : wanted) {
      // Spares are the starts of blocks, so that none lies among a server's internal ports.
      IntStream spares =
          IntStream.iterate(
              LAST_PORT / ServerProcess.INTERNAL_PORTS * ServerProcess.INTERNAL_PORTS,
              port -> port >= ServerProcess.FIRST_INTERNAL_PORT,
              port -> port - ServerProcess.INTERNAL_PORTS);
      IntStream.concat(IntStream.of(first), spares)
          .filter(this::take)
          .findFirst()
          .ifPresent(ports::add);
    }
    return ports;
  }

  /** Not every server reuses an address, so one in TIME_WAIT counts as taken. */
  private boolean take(int port) {
    try (ServerSocket test = new ServerSocket()) {
      test.setReuseAddress(false);
      DatagramSocket claim = new DatagramSocket(port);
      held.add(claim);
      test.bind(new InetSocketAddress(port));
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  @Override
  public void close() {
    held.forEach(DatagramSocket::close);
  }
}
