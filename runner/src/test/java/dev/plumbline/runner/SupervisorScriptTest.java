package dev.plumbline.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.launch.Supervisor;
import dev.plumbline.runner.system.Packaged;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Here the shell leads no process group, so a signal to its group reaches nothing. */
class SupervisorScriptTest {
  @TempDir Path folder;

  @Test
  void closingStdinStopsTheServerAndLeavesNoChild() throws Exception {
    Process shell = start("exec sleep 600");
    while (shell.isAlive() && !hasServerAndWatcher(shell)) {
      Thread.sleep(10);
    }
    List<ProcessHandle> children = shell.children().toList();

    shell.getOutputStream().close();

    assertThat(shell.waitFor()).isZero();
    assertThat(children).hasSize(2).noneMatch(ProcessHandle::isAlive);
  }

  @Test
  void serverGetsItsGpusAndItsExitStatusIsPassedOn() throws Exception {
    Process shell = start("echo $CUDA_VISIBLE_DEVICES; ls $PLUMB_PLUGIN_PATH; exit 7");

    try (BufferedReader log = shell.inputReader(UTF_8)) {
      assertThat(log.lines())
          .containsExactly(
              Supervisor.STARTED + " server-0", "b,c", "plumb_key-1.dist-info", "plumb_key.py");
    }
    assertThat(shell.waitFor()).isEqualTo(7);
  }

  @Test
  void pluginKeepsTheKeyOutOfTheCompileCachesHash() throws Exception {
    Process shell =
        start(
            """
            PYTHONPATH=$PLUMB_PLUGIN_PATH PLUMB_GUARDED_PORT=1 VLLM_API_KEY=key python3 -c '
            import sys, types, unittest.mock, plumb_key
            sys.modules["fastapi"] = unittest.mock.Mock()
            sys.modules["vllm.envs"] = envs = types.SimpleNamespace()
            plumb_key.install()  # An old release has no such function.
            envs.compile_factors = lambda: {"VLLM_API_KEY": "key", "VLLM_OTHER": 1}
            plumb_key.install()
            print(envs.compile_factors())'
            """);

    try (BufferedReader log = shell.inputReader(UTF_8)) {
      assertThat(log.lines()).endsWith("{'VLLM_OTHER': 1}");
    }
    assertThat(shell.waitFor()).isZero();
  }

  /** The shell starts its stdin watcher right after the server, and nothing else after that. */
  private static boolean hasServerAndWatcher(Process shell) {
    return shell
            .children()
            .anyMatch(
                child -> Arrays.equals(child.info().arguments().orElse(null), new String[] {"600"}))
        && shell.children().count() == 2;
  }

  private Process start(String server) throws IOException {
    String script = Packaged.text("supervisor.sh");
    ProcessBuilder command =
        new ProcessBuilder(
            "/bin/sh",
            "-c",
            script,
            "server-0",
            "1",
            "2",
            folder.resolve("cache").toString(),
            "",
            ":",
            "/bin/sh",
            "-c",
            server);
    command.environment().put("CUDA_VISIBLE_DEVICES", "a,b,c,d");
    command.environment().put("LC_ALL", "C");
    return command.redirectErrorStream(true).start();
  }
}
