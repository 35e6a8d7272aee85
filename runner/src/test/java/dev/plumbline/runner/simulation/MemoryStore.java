package dev.plumbline.runner.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.audit.RunView;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.runner.store.Store;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.state.FileFacts;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/** A run's folder in memory. A data file's content is its number of rows. */
final class MemoryStore implements Store, RunView {
  private final World world;
  private final Map<String, byte[]> files = new HashMap<>();
  private final Map<String, SortedSet<String>> folders = new HashMap<>();
  Consumer<String> afterWrite = _ -> {};
  long operations;

  MemoryStore(World world) {
    this.world = world;
  }

  @Override
  public RunView view() {
    return this;
  }

  @Override
  public boolean exists(RelativePath path) {
    touch(false);
    return files.containsKey(path.text());
  }

  @Override
  public boolean create(RelativePath file, byte[] bytes) throws RunnerException {
    prepare(file);
    String path = file.text();
    Safeguard relied =
        path.endsWith("verdict.json")
            ? Safeguard.ONE_VERDICT
            : path.endsWith("claim.json")
                ? Safeguard.ONE_CLAIM
                : path.startsWith("journal/0")
                        && path.indexOf('.') == path.length() - ".json".length()
                    ? Safeguard.ONE_ENTRY_OF_A_NUMBER
                    : null;
    if (!files.containsKey(path) || (relied != null && relied == world.removed)) {
      write(path, bytes);
    }
    return Arrays.equals(files.get(path), bytes);
  }

  @Override
  public void replace(RelativePath file, byte[] bytes) throws RunnerException {
    prepare(file);
    write(file.text(), bytes);
  }

  @Override
  public void makeFolder(RelativePath folder) {
    touch(true);
    make(folder.text());
  }

  @Override
  public <T, R> List<R> map(List<T> items, Parallel.Step<T, R> step) throws RunnerException {
    List<R> results = new ArrayList<>();
    for (T item : items) {
      results.add(step.apply(item));
    }
    return results;
  }

  @Override
  public String name(RelativePath path) {
    return path.text();
  }

  @Override
  public Entry<List<String>> list(RelativePath folder) {
    touch(false);
    if (world.readFails()) {
      return new Unusable<>("stale file handle");
    }
    return folders.containsKey(folder.text())
        ? new Present<>(List.copyOf(folders.get(folder.text())), true)
        : new Absent<>();
  }

  @Override
  public Entry<byte[]> read(RelativePath file, int mostBytes) {
    touch(false);
    if (world.readFails()) {
      return new Unusable<>("stale file handle");
    }
    return files.containsKey(file.text())
        ? new Present<>(files.get(file.text()), true)
        : new Absent<>();
  }

  @Override
  public List<FileFacts> inspect(List<Listed> listed) {
    touch(false);
    return listed.stream()
        .<FileFacts>map(file -> {
          if (world.readFails()) {
            return new FileFacts.Unusable(file.path().text(), "input/output error");
          }
          byte[] bytes = files.get(file.path().text());
          return new FileFacts.Regular(
              file.path().text(),
              bytes.length,
              Sha256.of(bytes),
              new FileFacts.Parquet(Long.parseLong(new String(bytes, UTF_8)), List.of()));
        })
        .toList();
  }

  /** A crash or a full disk may leave the folder without the file. */
  private void prepare(RelativePath file) throws RunnerException {
    touch(true);
    if (file.text().contains("/") && make(file.text().substring(0, file.text().lastIndexOf('/')))) {
      afterWrite.accept(file.text() + Rules.ONLY_ITS_FOLDER);
      touch(true);
    }
    if (world.fault(0.005)) {
      throw RunnerException.unwritable(
          Path.of(file.text()), new IOException("no space left on device"));
    }
  }

  private void write(String path, byte[] bytes) {
    if (world.removed == Safeguard.WHOLE_WRITES) {
      files.put(path, Arrays.copyOf(bytes, bytes.length / 2));
      touch(true);
    }
    files.put(path, bytes);
    enter(path);
    afterWrite.accept(path);
  }

  private boolean make(String folder) {
    boolean isNew = folders.putIfAbsent(folder, new TreeSet<>()) == null;
    if (isNew) {
      enter(folder);
    }
    return isNew;
  }

  private void enter(String path) {
    int slash = path.lastIndexOf('/');
    if (slash > 0) {
      make(path.substring(0, slash));
      folders.get(path.substring(0, slash)).add(path.substring(slash + 1));
    }
  }

  private void touch(boolean writes) {
    operations++;
    world.step(writes);
  }
}
