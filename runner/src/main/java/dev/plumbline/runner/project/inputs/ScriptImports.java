package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Finds the code beside a script that it may import or start, in Python, JavaScript or a shell. It
 * may find too much.
 */
public final class ScriptImports {
  private static final Pattern CODE = Pattern.compile(".*\\.(?:py|[cm]?js|ts|sh)");
  private static final Pattern IMPORT =
      Pattern.compile("\\b(?:import|from|require)\\b[^\\n]*+|[\\w./-]{1,200}\\.(?:py|sh)\\b");
  private static final Pattern NAME = Pattern.compile("[\\w./-]++");
  private static final List<String> ENDINGS = List.of("", ".py", ".js", ".ts", "/index.js");

  private ScriptImports() {}

  /** Empty for a file that is no script. */
  public static List<Path> of(Path script) throws RunnerException {
    Set<Path> found = new LinkedHashSet<>(List.of(script));
    Queue<Path> unread = new ArrayDeque<>(isCode(script) ? found : Set.of());
    try {
      while (!unread.isEmpty()) {
        Path file = unread.remove();
        for (String name : namesIn(file)) {
          for (Path importer : List.of(script, file)) {
            candidates(requireNonNull(Reads.realPath(importer).getParent()), name).stream()
                .filter(each -> isCode(each) && found.add(each))
                .forEach(unread::add);
          }
        }
      }
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.INPUT_MISSING, script, failure);
    }
    return found.stream().skip(1).toList();
  }

  private static List<String> namesIn(Path file) throws IOException {
    return IMPORT
        .matcher(new String(Reads.allBytes(file), ISO_8859_1))
        .results()
        .flatMap(line -> NAME.matcher(line.group()).results())
        .map(MatchResult::group)
        .distinct()
        .toList();
  }

  private static List<Path> candidates(Path folder, String name) throws IOException {
    List<Path> paths = new ArrayList<>();
    ENDINGS.forEach(ending -> paths.add(folder.resolve(name + ending).normalize()));
    // In a shell, a path often starts with a variable that has the script's folder.
    paths.add(folder.resolve("./" + name).normalize());
    Path module = folder;
    for (String part :
        name.contains("/")
            ? List.<String>of()
            : List.of(name.replaceFirst("^\\.+", "").split("\\.", -1))) {
      module = module.resolve(part);
      paths.add(Path.of(module + ".py"));
      if (!part.isEmpty() && Reads.isDirectory(module)) {
        paths.addAll(Folders.list(module));
      }
    }
    return paths;
  }

  private static boolean isCode(Path file) {
    return CODE.matcher(file.toString()).matches() && Reads.isRegularFile(file);
  }
}
