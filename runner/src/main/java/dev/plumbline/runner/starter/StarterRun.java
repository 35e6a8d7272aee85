package dev.plumbline.runner.starter;

import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.runner.project.NewFiles;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Packaged;
import dev.plumbline.runner.system.RunnerException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A run file and a builder that need no model, and show where one goes. */
public final class StarterRun {
  private StarterRun() {}

  /** Returns the files written, the run file first. */
  public static List<Path> write(Host host, Path folder, Node schema) throws RunnerException {
    Map<Path, String> files = new LinkedHashMap<>();
    files.put(folder.resolve("run.yaml"), Packaged.text("starter/run.yaml"));
    files.put(folder.resolve("builder.yaml"), Packaged.text("starter/builder.yaml"));
    files.put(folder.resolve("run.schema.json"), Canonical.PRETTY.text(schema));
    return NewFiles.write(host, files);
  }
}
