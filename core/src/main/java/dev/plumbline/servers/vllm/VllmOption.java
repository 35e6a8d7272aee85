package dev.plumbline.servers.vllm;

import dev.plumbline.config.Server;
import dev.plumbline.servers.ServerKind;
import java.util.List;
import java.util.Optional;

/** One row of {@link VllmOptions}: an option, and what is known of it. */
record VllmOption(String flag, List<Trait> traits) {
  sealed interface Trait {}

  enum Mark implements Trait {
    /** The job sets it, or it would break the job's guarantees. */
    RESERVED,
    /**
     * It is reserved only under a lock without pins, as in data-designer-slurm. It must be written
     * in full, since the search for the files that it loads knows no abbreviations.
     */
    NEEDS_PINS,
    /** Only earlier releases have it. It is never taken for a misspelling. */
    RETIRED,
    /** Less than the checkpoint may end up on the GPUs. */
    CHANGES_WEIGHTS,
    /** The server sees another configuration than the model's own. */
    CHANGES_CONFIG,
    /** Unless its value is {@code auto}, the model's own chat template may not be used. */
    CHANGES_TEMPLATE,
    /** The KV cache has this size, whatever the share of the GPU. */
    FIXES_CACHE_SIZE,
    /** It has some other effect on memory, which has not been measured. */
    MEMORY_UNMEASURED
  }

  /** The key of the run file to use in place of a reserved option. */
  record SetBy(String key) implements Trait {}

  record ShortForm(String flag) implements Trait {}

  /** The form of its value, as vLLM's parser reads it. */
  enum Value implements Trait {
    /** It takes no value. */
    SWITCH,
    /** A {@link #SIZE}, or {@code auto}. */
    LENGTH,
    /** A whole number, which may have a suffix such as {@code k}. */
    SIZE,
    INTEGER,
    NUMBER,
    TEXT,
    JSON,
    /** Older releases also take {@code image=2}, or a level. */
    JSON_OR_SHORTHAND
  }

  /** Its values. If new releases add more, only a likely misspelling is reported. */
  record Choices(List<String> known, boolean isComplete) implements Trait {
    static Choices oneOf(String words) {
      return new Choices(List.of(words.split(" ", -1)), true);
    }

    static Choices usuallyOneOf(String words) {
      return new Choices(List.of(words.split(" ", -1)), false);
    }
  }

  /** Its value is a path, or for a folder also the name of a Hub repository. */
  enum Input implements Trait {
    READS_FILE(ServerKind.FileOption.FILE),
    READS_PLUGIN(ServerKind.FileOption.PLUGIN),
    READS_FOLDER_OR_NAME(ServerKind.FileOption.FOLDER_OR_NAME);

    private final ServerKind.FileOption reads;

    Input(ServerKind.FileOption reads) {
      this.reads = reads;
    }

    ServerKind.FileOption reads() {
      return reads;
    }
  }

  /** Its value names more weights, on disk or on the Hub. */
  enum Weights implements Trait {
    /** The whole value is a draft model. */
    DRAFT,
    /** A JSON object has the draft's {@code model} and {@code revision}. */
    DRAFT_IN_JSON,
    /** Each value is {@code NAME=SOURCE}, or a JSON object with {@code name} and {@code path}. */
    NAMED_ADAPTERS,
    /** A JSON object has an adapter for each modality. */
    ADAPTERS_BY_MODALITY
  }

  boolean has(Trait trait) {
    return traits.contains(trait);
  }

  <T extends Trait> Optional<T> trait(Class<T> type) {
    for (Trait trait : traits) {
      if (type.isInstance(trait)) {
        return Optional.of(type.cast(trait));
      }
    }
    return Optional.empty();
  }

  /**
   * The option that an argument sets, also in the dotted form {@code --hf-overrides.rope_theta}.
   */
  static String baseOf(String argument) {
    String flag = Server.flagOf(argument);
    return flag.contains(".") ? flag.substring(0, flag.indexOf('.')) : flag;
  }
}
