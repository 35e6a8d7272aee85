package dev.plumbline.runner.store;

import static java.util.Objects.requireNonNull;

import dev.plumbline.audit.RunView;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A run's folder on disk, which only its owner can read. */
public record DiskStore(Path root, RunView view) implements Store {
  public static DiskStore at(Path root) {
    return new DiskStore(root, new DiskView(root, root.toString()));
  }

  @Override
  public boolean exists(RelativePath path) {
    return Reads.exists(root.resolve(path.text()));
  }

  @Override
  public boolean create(RelativePath file, byte[] bytes) throws RunnerException {
    try {
      return AtomicFile.createRecord(prepared(file), bytes);
    } catch (IOException failure) {
      throw RunnerException.unwritable(root.resolve(file.text()), failure);
    }
  }

  @Override
  public void replace(RelativePath file, byte[] bytes) throws RunnerException {
    try {
      AtomicFile.replaceRecord(prepared(file), bytes);
    } catch (IOException failure) {
      throw RunnerException.unwritable(root.resolve(file.text()), failure);
    }
  }

  @Override
  public void makeFolder(RelativePath folder) throws RunnerException {
    try {
      Folders.makePrivate(root.resolve(folder.text()));
    } catch (IOException failure) {
      throw RunnerException.unwritable(root.resolve(folder.text()), failure);
    }
  }

  @Override
  public <T, R> List<R> map(List<T> items, Parallel.Step<T, R> step) throws RunnerException {
    return Parallel.map(items, step);
  }

  private Path prepared(RelativePath file) throws IOException {
    Path path = root.resolve(file.text());
    Folders.makePrivate(requireNonNull(path.getParent()));
    return path;
  }
}
