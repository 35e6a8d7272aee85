package dev.plumbline.runner.node.serving;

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
 * Finds free ports on one node, and reserves them against other jobs. A server may take minutes to
 * bind its port, so this class binds the UDP port of the same number meanwhile. The reservation
 * ends when this process does.
 */
public final class PortHolder implements AutoCloseable {
  public static final String ROLE = "ports";

  /** The kernel uses higher ports for outgoing connections. */
  private static final int LAST_PORT = 32_767;

  private final List<DatagramSocket> held = new ArrayList<>();

  /** Runs on another node: prints the ports, and keeps them reserved until stdin closes. */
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

  /**
   * Reserves each wanted port, or a spare in its place. The list is shorter if the node has too few
   * free ports.
   */
  public List<Integer> hold(List<Integer> wanted) {
    List<Integer> ports = new ArrayList<>();
    for (int first : wanted) {
      // A spare is the first port of a block, so that it is never among a server's internal ports.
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

  /** Not every server sets SO_REUSEADDR, so a port in TIME_WAIT counts as taken. */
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
