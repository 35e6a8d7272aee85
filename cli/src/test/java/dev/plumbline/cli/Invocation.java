package dev.plumbline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.runner.system.Host;
import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs {@code plumb} in this process, on real files. */
record Invocation(Exit exit, String out, String err) {
  static Invocation of(
      Path folder, Map<String, String> environment, boolean interactive, List<String> arguments) {
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    Exit exit =
        Plumb.run(arguments, new Host(folder, environment), new Terminal(out, err, interactive));
    return new Invocation(exit, out.toString(UTF_8), err.toString(UTF_8));
  }

  static Invocation of(Path folder, String line) {
    return of(folder, Map.of(), false, List.of(line.split(" ", -1)));
  }
}
