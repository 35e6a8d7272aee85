package dev.plumbline.runner.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.launch.ServerProcess;
import dev.plumbline.runner.doctor.SiteCheck.Subject;
import dev.plumbline.runner.node.AttemptStoppedException;
import dev.plumbline.runner.node.ChildProcess;
import dev.plumbline.runner.node.JobLog;
import dev.plumbline.runner.node.Nodes;
import dev.plumbline.runner.node.serving.PortHolder;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Optional;

/** Checks that a job's two nodes can connect to each other, on a port that a server would use. */
public final class NetworkTrial {
  public static final String ROLE = "try-network";
  private static final int TIMEOUT_MILLIS = 10_000;

  private NetworkTrial() {}

  /**
   * Runs on the second node: connects to the first, prints its own port and that result, and
   * listens until stdin closes.
   */
  public static void answer(String address, int port) {
    try (PortHolder holder = new PortHolder();
        ServerSocket own = listen(holder)) {
      System.out.println(ROLE + " " + own.getLocalPort() + " " + refusal(address, port).orElse(""));
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException failure) {
      JobLog.print(Sources.reason(failure));
    }
  }

  static SiteCheck between(Nodes nodes) throws AttemptStoppedException, RunnerException {
    List<String> names = nodes.names();
    List<String> addresses = nodes.addresses();
    try (PortHolder holder = new PortHolder();
        ServerSocket own = listen(holder);
        ChildProcess other =
            nodes.startPlumbline(
                1, List.of(ROLE, addresses.getFirst(), Integer.toString(own.getLocalPort())))) {
      String[] reply =
          other
              .process()
              .inputReader(UTF_8)
              .lines()
              .filter(line -> line.startsWith(ROLE + " "))
              .findFirst()
              .orElse("")
              .split(" ", 3);
      if (reply.length < 3) {
        return SiteCheck.failed(
            Subject.NETWORK,
            "the runtime in the workspace does not start on " + names.get(1),
            SiteTrial.SHARED_DISK);
      }
      return refusal(addresses.get(1), Integer.parseInt(reply[1]))
          .map(reason -> failed(names.get(0), names.get(1), reason))
          .or(() ->
              Optional.of(reply[2])
                  .filter(reason -> !reason.isEmpty())
                  .map(reason -> failed(names.get(1), names.get(0), reason)))
          .orElse(
              SiteCheck.passed(
                  Subject.NETWORK, "{} and {} reach each other", names.get(0), names.get(1)));
    } catch (IOException failure) {
      return failed(names.get(1), names.get(0), Sources.reason(failure));
    }
  }

  private static SiteCheck failed(String from, String to, String reason) {
    return SiteCheck.failed(
        Subject.NETWORK,
        Words.fill("{} cannot connect to {}: {}", from, to, reason),
        "ask the administrators to allow TCP between compute nodes; until then, use one node for each job");
  }

  private static ServerSocket listen(PortHolder holder) throws IOException {
    return new ServerSocket(holder.hold(List.of(ServerProcess.FIRST_INTERNAL_PORT)).getFirst());
  }

  private static Optional<String> refusal(String address, int port) {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(address, port), TIMEOUT_MILLIS);
      return Optional.empty();
    } catch (IOException failure) {
      return Optional.of(Sources.reason(failure));
    }
  }
}
