package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The content of a program, a managed asset, or a file or folder that an argument names. */
public final class ExtraFile {
  private static final Pattern WEIGHTS =
      Pattern.compile(".*\\.(?:safetensors|bin|pt|pth|gguf|onnx|h5|msgpack)");

  private ExtraFile() {}

  /** Lock files contain the result, so this algorithm must never change. */
  public static Sha256 pin(Path path, ResultCache cache) throws RunnerException {
    try {
      StringBuilder listing = new StringBuilder();
      if (Reads.isDirectory(path)) {
        // A tokenizer or a configuration often lies beside weights that the server does not read.
        for (Path file : Folders.list(path).stream().sorted().toList()) {
          String name = file.getFileName().toString();
          if (Reads.isRegularFile(file)
              && !name.startsWith(".")
              && !WEIGHTS.matcher(name).matches()) {
            listing
                .append(cache.digest(file, Code.INPUT_MISSING))
                .append(' ')
                .append(name)
                .append('\n');
          }
        }
      } else {
        Sha256 content = cache.digest(path, Code.INPUT_MISSING);
        List<String> releases = releases(Reads.realPath(path));
        if (releases.isEmpty()) {
          return content;
        }
        listing.append(content).append(' ').append(String.join(" ", releases));
      }
      return Sha256.of(listing.toString().getBytes(UTF_8));
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.INPUT_MISSING, path, failure);
    }
  }

  /** The version of the Python package that a program belongs to. */
  public static Optional<String> release(Path program) {
    try {
      return releases(Reads.realPath(program)).stream()
          .findFirst()
          .map(name -> name.substring(name.indexOf('-') + 1, name.lastIndexOf('.')));
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  /** A Python package's program, such as {@code vllm}, is the same few lines in every release. */
  private static List<String> releases(Path program) throws IOException {
    Path bin = requireNonNull(program.getParent());
    Path lib = bin.resolveSibling("lib");
    if (!bin.endsWith("bin") || !Reads.isDirectory(lib)) {
      return List.of();
    }
    String prefix = program.getFileName().toString().replace('-', '_') + "-";
    Set<String> releases = new TreeSet<>();
    for (Path python : Folders.list(lib)) {
      if (python.getFileName().toString().startsWith("python")
          && Reads.isDirectory(python.resolve("site-packages"))) {
        Folders.list(python.resolve("site-packages")).stream()
            .map(each -> each.getFileName().toString())
            .filter(name -> name.startsWith(prefix) && name.endsWith(".dist-info"))
            .forEach(releases::add);
      }
    }
    return List.copyOf(releases);
  }
}
