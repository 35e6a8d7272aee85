package dev.plumbline.runner.store;

import dev.plumbline.audit.RunView;
import dev.plumbline.contracts.RelativePath;
import dev.plumbline.runner.system.Parallel;
import dev.plumbline.runner.system.RunnerException;
import java.util.List;

/** A run's folder. Each write is atomic, and creates any missing parent folders. */
public interface Store {
  RunView view();

  boolean exists(RelativePath path);

  /** Whether the file now has these bytes, whoever wrote them. */
  boolean create(RelativePath file, byte[] bytes) throws RunnerException;

  void replace(RelativePath file, byte[] bytes) throws RunnerException;

  void makeFolder(RelativePath folder) throws RunnerException;

  /** Does independent work on many items, in any order. */
  <T, R> List<R> map(List<T> items, Parallel.Step<T, R> step) throws RunnerException;
}
