package dev.plumbline.servers;

import dev.plumbline.config.Server;
import dev.plumbline.config.ServerType;
import dev.plumbline.lock.LockedModel;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that a job needs to know of one type of server. Every type speaks OpenAI's API, and is probed
 * and measured through that.
 *
 * <p>To add a type, add its word to {@link ServerType} and a class beside this one. The manual's
 * architecture page lists the other steps.
 */
public sealed interface ServerKind permits VllmServer, LlamaCppServer, CommandServer {
  static ServerKind of(ServerType type) {
    return switch (type) {
      case VLLM -> new VllmServer();
      case LLAMA_CPP -> new LlamaCppServer();
      case COMMAND -> new CommandServer();
    };
  }

  /** What a server takes as its model. */
  enum ModelForm {
    /** A folder with {@code config.json}, or a name on the Hub. */
    FOLDER,
    /** One {@code .gguf} file on disk. */
    GGUF_FILE,
    /** Anything that the server's command accepts. */
    ANY
  }

  /** What a metric tells. */
  enum Metric {
    RUNNING,
    WAITING,
    CACHE_USE,
    PREEMPTIONS,
    /** A count that grows while the server generates. */
    PROGRESS
  }

  /** The server type's name in messages. */
  String name();

  ModelForm modelForm();

  /** Whether the run file gives its program. If not, the image or PATH does. */
  boolean runsOwnCommand();

  /** The variable from which it reads the key that requests must have. */
  String keyVariable();

  /** The Prometheus metrics that a job reads, by name. */
  Map<String, Metric> metrics();

  /** Its command line. The first word is replaced by the program's path, where the plan has one. */
  List<String> command(Launch launch);

  /** The variables that the job sets for it, which override those of the run file. */
  Map<String, String> environment(Launch launch);

  /** The most tokens of a request and its answer, if that is known. */
  Optional<Long> context(Server server, @Nullable LockedModel model);
}
