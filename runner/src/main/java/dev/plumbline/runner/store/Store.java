package dev.plumbline.runner.store;

import dev.plumbline.audit.RunView;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.runner.files.Obstacle;
import dev.plumbline.runner.files.Parallel;
import java.util.List;

/** A run's folder. Each write is whole or not at all, and makes the folders above its file. */
public interface Store {
  RunView view();

  boolean exists(RelativePath path);

  /** Whether the file now has these bytes, whoever wrote them. */
  boolean create(RelativePath file, byte[] bytes) throws Obstacle;

  void replace(RelativePath file, byte[] bytes) throws Obstacle;

  void makeFolder(RelativePath folder) throws Obstacle;

  /** Does independent work on many items, in any order. */
  <T, R> List<R> map(List<T> items, Parallel.Step<T, R> step) throws Obstacle;
}
