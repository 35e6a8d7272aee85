package dev.plumbline.cli;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Interrupt;
import dev.plumbline.runner.system.Program;
import dev.plumbline.runner.system.RunnerException;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A person's folder, with the built {@code plumb} and the real services. */
final class Project {
  static final Path SERVICES = Path.of(requireNonNullElse(System.getenv("SERVICES"), ""));
  static final String SERVER = Golden.RESOURCES.resolve("scripted/server.py").toString();
  static final String LLAMA =
      "{model_alias: writer, model: %s/llama/model.gguf, server: {type: llama.cpp, extra_args: [--threads, '1', --ctx-size, '512']%s}}";

  /** Prints the ids of all that descends from this project's {@code plumb}, on any node. */
  static final String OWN_PROCESSES =
      "grep -lsxz \"PROJECT=$PWD\" /proc/[0-9]*/environ | cut -d/ -f3";

  private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("patience", 360));

  final Path folder;
  final Map<String, String> environment = Services.environment();

  /** It has a seed of 40 topics, and a builder that asks the model `writer` about each. */
  Project(Path folder) throws IOException {
    this.folder = folder;
    environment.put("PATH", SERVICES + "/llama/bin:" + environment.get("PATH"));
    write(
        "topics.csv",
        "topic\n"
            + IntStream.range(0, 40)
                .mapToObj(row -> "t" + row + "\n")
                .collect(Collectors.joining()));
    write("model/config.json", "{}");
    write(
        "builder.yaml",
        """
        seed_config: {source: {seed_type: local, path: topics.csv}}
        model_configs:
          - {alias: writer, model: writer, provider: none, inference_parameters: {max_tokens: 8}}
        columns:
          - {name: answer, column_type: llm-text, model_alias: writer, prompt: "About {{ topic }}"}
        """);
  }

  static String scripted(String alias, String arguments, String more) {
    return "{model_alias: %s, model: ./model, server: {type: command, command: [python3, %s, '{host}', '{port}'], extra_args: [%s]%s}"
        .formatted(alias, SERVER, arguments, more.isEmpty() ? "}" : more);
  }

  Project onSlurm(String cluster, String settings) throws IOException {
    write(
        "profile.yaml",
        "{schema_version: 1, default_cluster: c, clusters: {c: {schema_version: 1, workspace_root: %s/work, scheduler: {bin_path: %s/%s/bin}, %s}}}"
            .formatted(
                folder,
                SERVICES,
                cluster,
                settings.isEmpty() ? "gpus_per_node: none, container_runtime: none" : settings));
    environment.put("DATA_DESIGNER_SLURM_PROFILE_FILE", folder.resolve("profile.yaml").toString());
    environment.put("PATH", SERVICES + "/" + cluster + "/bin:" + environment.get("PATH"));
    return this;
  }

  Project run(int records, String tasks, String deployments, String more) throws IOException {
    write(
        "run.yaml",
        """
        schema_version: 1
        name: test
        builder: {source: builder.yaml}
        client: {cpus: 1}
        array_tasks: {%s}
        deployments: [%s]
        invocation:
          num_records: %d
          dataset_name: rows
          input_bindings: {seed_path: topics.csv}
        %s
        """
            .formatted(tasks, deployments, records, more));
    return this;
  }

  void write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), text);
  }

  void edit(String name, String before, String after) throws IOException {
    assertThat(folder.resolve(name)).content().contains(before);
    write(name, Files.readString(folder.resolve(name)).replace(before, after));
  }

  Process start(String line) throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(
            Stream.concat(
                    Stream.of(environment.get("PLUMB_HOME") + "/plumb"),
                    Stream.of(line.split(" ", -1)))
                .toList());
    command.environment().putAll(environment);
    command.environment().put("PROJECT", folder.toString());
    return command
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(folder.resolve("plumb.log").toFile()))
        .start();
  }

  /** What it prints, once its exit code is as expected. */
  String plumb(int exit, String line) throws Exception {
    Files.deleteIfExists(folder.resolve("plumb.log"));
    return finish(exit, start(line));
  }

  String finish(int exit, Process process) throws Exception {
    try {
      assertThat(process.waitFor(PATIENCE))
          .as("it ends: %s", Files.readString(folder.resolve("plumb.log")))
          .isTrue();
    } finally {
      process.destroyForcibly();
    }
    String output = Files.readString(folder.resolve("plumb.log"));
    assertThat(process.exitValue())
        .as(() -> output + shell("tail -n 15 $(find . -name '*.log')"))
        .isEqualTo(exit);
    return output;
  }

  String shell(String command) {
    return RunnerException.catching(
            "",
            () ->
                Program.of(
                        new Host(folder, environment), PATIENCE, Path.of("/bin/sh"), "-c", command)
                    .run())
        .map(done -> done.out() + done.err())
        .orElseThrow()
        .strip();
  }

  /** Waits until the command prints something, and gives that. */
  String await(String command) {
    for (Instant deadline = Instant.now().plus(PATIENCE);
        Instant.now().isBefore(deadline);
        Interrupt.sleep(Duration.ofMillis(300))) {
      String output = shell("{ " + command + "; } 2>/dev/null");
      if (!output.isEmpty()) {
        return output;
      }
    }
    throw new AssertionError(
        "nothing came of `" + command + "`\n" + shell("tail -n 15 $(find . -name '*.log')"));
  }

  /** Waits without looking after the run, so that its own jobs must. */
  void awaitEnd() {
    await(
        "grep -l '\"done\"' $(grep -l '\"merge\"' "
            + runFolder()
            + "/journal/*.json | sed 's/json$/outcome.json/') /dev/null");
  }

  Path runFolder() {
    return Path.of(
            await("ls -dt $PWD/work/runs/*/run.json $PWD/.plumb/runs/*/run.json | head -n 1"))
        .getParent();
  }

  /** One column of the verified dataset, on which pyarrow, pandas and DuckDB agree. */
  List<String> column(String name) throws Exception {
    assertThat(plumb(0, "verify " + runFolder())).contains("holds\n", "; merged");
    write(
        "read.py",
        """
        import sys, duckdb, pandas, pyarrow.parquet as pq, glob
        folder, name = sys.argv[1:]
        files = sorted(glob.glob(folder + "/*.parquet"))
        values = pq.read_table(files)[name].to_pylist()
        assert values == list(pandas.read_parquet(files)[name]) == [row[0] for row in duckdb.read_parquet(files).select(name).fetchall()]
        assert not [column for column in pq.read_schema(files[0]).names if "plumb" in column and column != "plumb_cut"]
        print(*(" ".join(value.split()) for value in values), sep="\\n")
        """);
    return shell("python3 read.py " + runFolder() + "/merge-output " + name).lines().toList();
  }

  void assertExact(int records) throws Exception {
    assertThat(column("topic"))
        .isEqualTo(IntStream.range(0, records).mapToObj(record -> "t" + record % 40).toList());
  }

  void assertNothingIsLeft() {
    await("[ -z \"$(squeue -h)$(" + OWN_PROCESSES + ")\" ] && echo none");
  }

  /** A port of this machine that nothing listens on. */
  static int closedPort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0)) {
      return socket.getLocalPort();
    }
  }
}
