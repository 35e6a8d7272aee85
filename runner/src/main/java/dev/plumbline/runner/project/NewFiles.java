package dev.plumbline.runner.project;

import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;

/** Writes files for the user to edit. It never overwrites an existing file. */
public final class NewFiles {
  private NewFiles() {}

  /** Writes no file if any of them exists. */
  public static List<Path> write(Host host, Map<Path, String> files) throws RunnerException {
    for (Path file : files.keySet()) {
      if (Reads.exists(host.resolve(file), LinkOption.NOFOLLOW_LINKS)) {
        throw RunnerException.of(Code.UNWRITABLE, "`{}` exists already", file)
            .help("move it away, or choose another place");
      }
    }
    for (Map.Entry<Path, String> file : files.entrySet()) {
      Path path = host.resolve(file.getKey());
      try {
        Folders.make(requireNonNull(path.getParent()));
        Files.writeString(path, file.getValue(), StandardOpenOption.CREATE_NEW);
      } catch (IOException failure) {
        throw RunnerException.unwritable(file.getKey(), failure);
      }
    }
    return List.copyOf(files.keySet());
  }
}
