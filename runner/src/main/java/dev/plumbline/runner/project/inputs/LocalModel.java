package dev.plumbline.runner.project.inputs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.plumbline.contracts.Sha256;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.lock.LockedModel;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Json;
import dev.plumbline.runner.system.Parallel;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A model on disk: a folder, or one file. Its pin covers each file's name and size, the whole of
 * small files, and the header and samples of each tensor of large files, so that pinning 400 GB is
 * fast.
 */
public final class LocalModel implements ModelFiles {
  private static final int SMALL = 1 << 20;
  private static final int SAMPLE_BYTES = 1 << 16;
  private static final int SAMPLES = 8;
  private static final int MOST_FILES = 1000;
  private static final Pattern TRAINING_OUTPUT =
      Pattern.compile("checkpoint-\\d+|runs|wandb|__pycache__");
  static final int LARGEST_JSON = 64 << 20;
  private static final Pattern SPLIT_GGUF = Pattern.compile("(.*-)00001(-of-\\d{5}\\.gguf)");

  private final Path path;
  private final Map<String, Path> files = new TreeMap<>();
  private final Map<String, Long> sizes = new TreeMap<>();
  private @Nullable Contents contents;

  /** What was learnt by reading the top-level files. */
  public record Contents(Sha256 topLevelPin, LockedModel model) {
    static final Shape<Contents> SHAPE =
        Shapes.object(f ->
            new Contents(
                f.key("top_level_pin", Sha256.SHAPE, Contents::topLevelPin).required(),
                f.key("model", LockedModel.SHAPE, Contents::model).required()));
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
        if (name.startsWith(".") || name.endsWith(".md")) {
          continue;
        }
        BasicFileAttributes found =
            Reads.patiently(() -> Files.readAttributes(file, BasicFileAttributes.class));
        if (found.isRegularFile()) {
          model.files.put(name, file);
          model.sizes.put(name, found.size());
        }
      }
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.INPUT_MISSING, reading, failure);
    }
    return model;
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
    if (contents == null) {
      contents =
          cache.getOrCompute(
              "model", files(), Contents.SHAPE, () -> new Contents(digest(files), describe()));
    }
    return contents;
  }

  /**
   * Earlier releases pinned only the top-level files, or did not sample each tensor. So {@code
   * stored} is returned if it is such a pin and still matches.
   */
  public Sha256 pin(@Nullable Sha256 stored, ResultCache cache) throws RunnerException {
    Sha256 topLevel = contents(cache).topLevelPin();
    if (topLevel.equals(stored)) {
      return topLevel;
    }
    Map<String, Path> all = withSubfolders();
    Sha256 outline =
        all.equals(files)
            ? topLevel
            : cache.getOrCompute(
                "model with subfolders",
                List.copyOf(all.values()),
                Sha256.SHAPE,
                () -> digest(all));
    List<Path> weights = weightsAmong(all);
    return outline.equals(stored) || weights.isEmpty()
        ? outline
        : cache.getOrCompute(
            "tensors of " + outline,
            weights,
            Sha256.SHAPE,
            () ->
                Sha256.of(
                    (outline
                            + " "
                            + Parallel.map(weights, TensorSamples::digest).stream()
                                .map(Sha256::hex)
                                .collect(Collectors.joining(" ")))
                        .getBytes(UTF_8)));
  }

  /** The files with weights. An older pin has only a few samples of each. */
  public List<Path> weights() throws RunnerException {
    return weightsAmong(withSubfolders());
  }

  private List<Path> weightsAmong(Map<String, Path> all) throws RunnerException {
    Matcher split = SPLIT_GGUF.matcher(path.toString());
    try {
      if (split.matches()) {
        // llama.cpp is given the first part, and loads the others from the same folder.
        return Folders.list(requireNonNull(path.getParent())).stream()
            .filter(part ->
                part.toString().startsWith(split.group(1))
                    && part.toString().endsWith(split.group(2)))
            .sorted()
            .toList();
      }
      List<Path> weights = new ArrayList<>();
      for (Path file : all.values()) {
        if (ModelFiles.isWeights(file.toString()) || Reads.size(file) > LARGEST_JSON) {
          weights.add(file);
        }
      }
      return weights;
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.INPUT_MISSING, path, failure);
    }
  }

  private Map<String, Path> withSubfolders() throws RunnerException {
    Map<String, Path> all = new TreeMap<>(files);
    try {
      for (Path folder : Reads.isDirectory(path) ? Folders.list(path) : List.<Path>of()) {
        List<Path> below = new ArrayList<>();
        if (Reads.isDirectory(folder) && collect(folder, below)) {
          below.forEach(file -> all.put(path.relativize(file).toString(), file));
        }
      }
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.INPUT_MISSING, path, failure);
    }
    return all;
  }

  /**
   * False once there are too many files for a part of a model, so that the folder must have data.
   */
  private static boolean collect(Path entry, List<Path> found) throws IOException {
    String name = String.valueOf(entry.getFileName());
    if (name.startsWith(".")
        || name.endsWith(".md")
        || TRAINING_OUTPUT.matcher(name).matches()
        || !Reads.isReadable(entry)) {
      return true;
    }
    if (Reads.isRegularFile(entry)) {
      found.add(entry);
    } else if (Reads.isDirectory(entry)
        && !Reads.realPath(requireNonNull(entry.getParent())).startsWith(Reads.realPath(entry))) {
      for (Path child : Folders.list(entry)) {
        if (!collect(child, found)) {
          return false;
        }
      }
    }
    return found.size() <= MOST_FILES;
  }

  @Override
  public Map<String, Long> sizes() {
    return sizes;
  }

  @Override
  public byte[] read(String name) throws RunnerException {
    Path file = requireNonNull(files.get(name));
    try {
      return Reads.patiently(() -> Sources.bytes(file, Files.size(file), LARGEST_JSON));
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.MODEL_FILES, file, failure);
    }
  }

  private static Sha256 digest(Map<String, Path> files) throws RunnerException {
    MessageDigest digest = Sha256.newDigest();
    for (Map.Entry<String, Path> entry : files.entrySet()) {
      try (FileChannel file = Reads.open(entry.getValue())) {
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

  static ByteBuffer bytes(FileChannel file, long from, long most) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(Math.clamp(file.size() - from, 0, (int) most));
    for (int read = 0; read >= 0 && buffer.hasRemaining(); ) {
      read = file.read(buffer, from + buffer.position());
    }
    return buffer.flip();
  }
}
