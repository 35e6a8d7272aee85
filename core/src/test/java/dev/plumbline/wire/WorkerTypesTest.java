package dev.plumbline.wire;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The worker's {@code wire.py} is generated from the declarations. {@code -Dgolden.update} rewrites
 * it.
 */
class WorkerTypesTest {
  private static final Path FILE = Path.of("../worker/plumbline_worker/wire.py");

  @Test
  void workersTypesAreThoseOfTheDeclarations() throws Exception {
    PythonTypes types = new PythonTypes();
    for (WorkerCommand<?, ?> command : commands()) {
      types.define(command.name() + "_request", command.request());
      types.define(command.name() + "_reply", command.reply());
    }
    types.define("ToWorker", ToWorker.SHAPE);
    types.define("FromWorker", FromWorker.SHAPE);

    if (System.getProperty("golden.update") != null) {
      Files.writeString(FILE, types.text());
    }
    assertThat(FILE).content().as("run `mvn verify -Dgolden.update`").isEqualTo(types.text());
  }

  /** Otherwise mypy would hold a command to the wrong types. */
  @Test
  void eachCommandsModuleTakesItsRequestAndGivesItsReply() throws Exception {
    assertThat(commands()).isNotEmpty();
    for (WorkerCommand<?, ?> command : commands()) {
      Path folder = FILE.resolveSibling(command.name());
      Path module =
          Files.isDirectory(folder) ? folder.resolve("__init__.py") : Path.of(folder + ".py");
      String name = PythonTypes.className(command.name());
      assertThat(module)
          .content()
          .containsPattern(
              "def main\\(\\w+: wire\\.%1$sRequest\\) -> wire\\.%1$sReply:".formatted(name));
    }
  }

  private static List<WorkerCommand<?, ?>> commands() throws IllegalAccessException {
    List<WorkerCommand<?, ?>> commands = new ArrayList<>();
    for (JavaClass type : new ClassFileImporter().importPackagesOf(WorkerCommand.class)) {
      for (java.lang.reflect.Field field : type.reflect().getFields()) {
        if (field.getType() == WorkerCommand.class) {
          commands.add((WorkerCommand<?, ?>) field.get(null));
        }
      }
    }
    commands.sort(Comparator.comparing(WorkerCommand::name));
    return commands;
  }
}
