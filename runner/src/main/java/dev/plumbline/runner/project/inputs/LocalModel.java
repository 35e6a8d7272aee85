package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import dev.plumbline.runner.system.Sources;
import dev.plumbline.servers.ServerKind;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.MessageDigest;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A model on disk: a folder, or one file. Its pin covers each file's name and size, the whole of
 * small files, and the header and some samples of large files, so that pinning 400 GB is fast.
 */
public final class LocalModel implements ModelFiles {
  private static final int SMALL = 1 << 20;
  private static final int SAMPLE_BYTES = 1 << 16;
  private static final int SAMPLES = 8;
  private static final int MOST_FILES = 10_000;
  private static final Pattern OTHER_VERSIONS =
      Pattern.compile("checkpoint-\\d+|runs|wandb|__pycache__");
  private static final int LARGEST_JSON = 64 << 20;

  private final Path path;
  private final Map<String, Path> files = new TreeMap<>();
  private final Map<String, Path> below = new TreeMap<>();
  private final Map<String, Long> sizes = new TreeMap<>();

  /**
   * What was learnt by reading the files.
   *
   * @param topLevelPin leaves out subfolders, as the pins of the first release do
   */
  public record Contents(Sha256 pin, Sha256 topLevelPin, LockedModel model) {
    static final Shape<Contents> SHAPE =
        Shapes.object(f ->
            new Contents(
                f.key("pin", Sha256.SHAPE, Contents::pin).required(),
                f.key("top_level_pin", Sha256.SHAPE, Contents::topLevelPin).required(),
                f.key("model", LockedModel.SHAPE, Contents::model).required()));

    /** The pin by the method that made {@code stored}, if either method gives it. */
    public Sha256 pinLike(@Nullable Sha256 stored) {
      return topLevelPin.equals(stored) ? topLevelPin : pin;
    }
  }

  private LocalModel(Path path) {
    this.path = path;
  }

  public static LocalModel at(Path path) throws RunnerException {
    LocalModel model = new LocalModel(path);
    Path reading = path;
    try {
      for (Path file : Reads.isRegularFile(path) ? List.of(path) : Folders.list(path)) {
        reading = file;
        String name = String.valueOf(file.getFileName());
        if (!name.startsWith(".")
            && !name.endsWith(".md")
            && Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
          model.files.put(name, file);
          model.sizes.put(name, Files.size(file));
        } else if (!name.startsWith(".") && Reads.isDirectory(file)) {
          model.addBelow(file);
        }
      }
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.INPUT_MISSING, reading, failure);
    }
    return model;
  }

  /**
   * Folders that only hold other versions of the model, or a training's output, are no part of it.
   */
  private void addBelow(Path folder) throws IOException {
    if (OTHER_VERSIONS.matcher(String.valueOf(folder.getFileName())).matches()) {
      return;
    }
    for (Path entry : Folders.list(folder)) {
      String name = String.valueOf(entry.getFileName());
      if (name.startsWith(".") || name.endsWith(".md")) {
        continue;
      }
      if (Reads.isRegularFile(entry)) {
        below.put(path.relativize(entry).toString(), entry);
      } else if (Reads.isDirectory(entry) && !folder.toRealPath().startsWith(entry.toRealPath())) {
        addBelow(entry);
      }
      if (below.size() > MOST_FILES) {
        throw new IOException("the model's subfolders have more than " + MOST_FILES + " files");
      }
    }
  }

  public List<Path> files() {
    return List.copyOf(files.values());
  }

  public boolean isWeightless() {
    return !hasWeights();
  }

  /** Refuses a model that this kind of server cannot load. */
  public void requireLoadableBy(ServerKind server) throws RunnerException {
    boolean isFolder = Reads.isDirectory(path);
    if (server.modelForm() == ServerKind.ModelForm.GGUF_FILE && isFolder) {
      throw RunnerException.of(
              Code.MODEL_FILES,
              "{} loads a `.gguf` file, and `{}` is a folder",
              server.name(),
              path)
          .help("name the file");
    }
    boolean isDescribed =
        isFolder
            ? sizes.containsKey(CONFIG) || sizes.containsKey("params.json")
            : path.toString().endsWith(".gguf");
    if (server.modelForm() == ServerKind.ModelForm.FOLDER && !isDescribed) {
      throw RunnerException.of(
              Code.MODEL_FILES,
              isFolder
                  ? "`{}` has no `config.json`"
                  : "`{}` is a file, and " + server.name() + " loads a folder",
              path)
          .help(
              Reads.isDirectory(path.resolve("snapshots"))
                  ? "name one of the folders in its `snapshots`"
                  : "name the folder that has the model's `config.json`");
    }
  }

  public Contents contents(ResultCache cache) throws RunnerException {
    Map<String, Path> all = new TreeMap<>(files);
    all.putAll(below);
    return cache.getOrCompute(
        "model",
        List.copyOf(all.values()),
        Contents.SHAPE,
        () -> {
          Sha256 topLevel = pin(files);
          return new Contents(below.isEmpty() ? topLevel : pin(all), topLevel, describe());
        });
  }

  @Override
  public Map<String, Long> sizes() {
    return sizes;
  }

  @Override
  public byte[] read(String name) throws RunnerException {
    Path file = requireNonNull(files.get(name));
    try {
      return Sources.bytes(file, Files.size(file), LARGEST_JSON);
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.MODEL_FILES, file, failure);
    }
  }

  private static Sha256 pin(Map<String, Path> files) throws RunnerException {
    MessageDigest digest = Sha256.newDigest();
    for (Map.Entry<String, Path> entry : files.entrySet()) {
      try (FileChannel file = FileChannel.open(entry.getValue())) {
        long size = file.size();
        digest.update((entry.getKey() + "\0" + size + "\0").getBytes(UTF_8));
        long head =
            entry.getKey().endsWith(".safetensors") && !entry.getKey().contains("/")
                ? headerEnd(file, entry.getKey())
                : ModelFiles.isWeights(entry.getKey()) ? SMALL : LARGEST_JSON;
        digest.update(bytes(file, 0, head));
        for (int sample = 1; sample <= SAMPLES && size > head; sample++) {
          digest.update(
              bytes(file, Math.max(head, size / SAMPLES * sample - SAMPLE_BYTES), SAMPLE_BYTES));
        }
      } catch (IOException failure) {
        throw RunnerException.unreadable(Code.MODEL_FILES, entry.getValue(), failure);
      }
    }
    return Sha256.of(digest);
  }

  /** The header says where each tensor ends, and so shows a download that stopped early. */
  private static long headerEnd(FileChannel file, String name) throws IOException, RunnerException {
    long length =
        file.size() < Long.BYTES
            ? -1
            : bytes(file, 0, Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).getLong();
    Optional<Node> header =
        length < 2 || length > LARGEST_JSON
            ? Optional.empty()
            : Json.parse(bytes(file, Long.BYTES, length).array());
    if (!(header.orElse(null) instanceof Node.Mapping tensors)) {
      throw RunnerException.of(Code.MODEL_FILES, "`{}` is not a safetensors file", name)
          .help("download it again; in a Git clone, run `git lfs pull`");
    }
    long end = Long.BYTES + length;
    long expected =
        end
            + tensors.entries().stream()
                .flatMap(tensor -> Json.items(tensor.value().get("data_offsets")).stream())
                .mapToLong(Json::number)
                .max()
                .orElse(0);
    if (file.size() < expected) {
      throw RunnerException.of(
              Code.MODEL_FILES, "`{}` has {} of its {} bytes", name, file.size(), expected)
          .help("finish its download");
    }
    return end;
  }

  private static ByteBuffer bytes(FileChannel file, long from, long most) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(Math.clamp(file.size() - from, 0, (int) most));
    for (int read = 0; read >= 0 && buffer.hasRemaining(); ) {
      read = file.read(buffer, from + buffer.position());
    }
    return buffer.flip();
  }
}
