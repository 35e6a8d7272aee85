package dev.plumbline.runner.locking;

import static java.util.Objects.requireNonNull;

import dev.plumbline.config.Mount;
import dev.plumbline.contracts.AbsolutePath;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/**
 * The files that a container sees through its mounts. Links are followed as they would be inside
 * the container.
 */
record ContainerView(List<Mount> mounts) {
  private static final int MAX_LINKS = 40;

  /** Each of these files that is under a mount must be the same file inside the container. */
  void requireVisible(List<Path> files) throws RunnerException {
    for (Path file : files) {
      Optional<AbsolutePath> inside =
          Optional.of(file.toString())
              .filter(AbsolutePath.FORMAT::accepts)
              .flatMap(path -> Mount.inside(mounts, new AbsolutePath(path)));
      try {
        Optional<Path> found =
            inside.isEmpty() ? Optional.of(file) : onNode(follow(Path.of(inside.get().text())));
        if (found.isEmpty() || !Reads.exists(found.get()) || !Reads.isSameFile(file, found.get())) {
          Path folder = requireNonNull(Reads.realPath(file).getParent());
          throw RunnerException.of(
                  Code.MODEL_MOUNTED,
                  "the server's container cannot see `{}`: a link leads out of its mount, to `{}`",
                  file,
                  folder)
              .help("mount a folder that contains both, with the same `source` and `target`");
        }
      } catch (IOException failure) {
        throw RunnerException.unreadable(Code.INPUT_MISSING, file, failure);
      }
    }
  }

  private Path follow(Path path) throws IOException {
    Deque<Path> rest = new ArrayDeque<>();
    path.forEach(rest::add);
    Path reached = Path.of("/");
    for (int links = 0; !rest.isEmpty() && links < MAX_LINKS; ) {
      Path next = reached.resolve(rest.remove()).normalize();
      // A mount's own source is resolved on the node, before the container starts.
      Optional<Path> link =
          onNode(next)
              .filter(Reads::isSymbolicLink)
              .filter(_ ->
                  mounts.stream()
                      .noneMatch(mount -> mount.target().text().equals(next.toString())));
      if (link.isPresent()) {
        Path target = Files.readSymbolicLink(link.get());
        List<Path> parts = new ArrayList<>();
        target.forEach(parts::add);
        parts.reversed().forEach(rest::addFirst);
        reached = target.isAbsolute() ? Path.of("/") : reached;
        links++;
      } else {
        reached = next;
      }
    }
    return reached;
  }

  /** A later mount covers an earlier one. */
  private Optional<Path> onNode(Path inside) {
    return mounts.reversed().stream()
        .filter(mount -> inside.startsWith(mount.target().text()))
        .findFirst()
        .map(mount ->
            Path.of(mount.source().text())
                .resolve(Path.of(mount.target().text()).relativize(inside)));
  }
}
