package dev.plumbline.runner.system;

import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Limits;
import dev.plumbline.shape.Loader;
import dev.plumbline.state.Remedy;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Reads whole files, within a limit, and turns each failure into a diagnostic. */
public final class Sources {
  /** The JDK copies each read through a native buffer of the same size. */
  private static final int LARGEST_READ = 1 << 20;

  private Sources() {}

  /** Reads a file that the user named, which may be a pipe. */
  public static Result<Source> read(Host host, Path named, Limits limits) {
    try {
      Path path = host.resolve(named);
      long size = Reads.patiently(() -> Files.size(path));
      if (size <= limits.bytes()) {
        byte[] bytes = Reads.patiently(() -> bytes(path, size, limits.bytes()));
        if (bytes.length <= limits.bytes()) {
          return Result.of(new Source(named.toString(), bytes));
        }
      }
      return Result.refused(Loader.tooLarge(named.toString(), limits));
    } catch (IOException failure) {
      String help = advice(host.resolve(named));
      return Result.refused(
          Diagnostic.about(
              named.toString(),
              Code.UNREADABLE,
              "the file cannot be read: " + reason(failure),
              Words.printable(help)));
    }
  }

  /**
   * Reads a file that a run wrote. Refuses a pipe, which would have no writer and block forever.
   */
  public static Result<Source> readRegular(Host host, Path named, Limits limits) {
    Path path = host.resolve(named);
    return Reads.attributes(path).filter(found -> !found.isRegularFile()).isPresent()
        ? Result.refused(
            Diagnostic.about(
                named.toString(),
                Code.UNREADABLE,
                "the file cannot be read: it is not a regular file",
                "check the path"))
        : read(host, named, limits);
  }

  /** Refuses a pipe, which would have no writer and block forever. */
  public static InputStream openRegular(Path file) throws IOException {
    if (!Files.readAttributes(file, BasicFileAttributes.class).isRegularFile()) {
      throw new IOException("it is not a regular file");
    }
    return Files.newInputStream(file);
  }

  /**
   * Reads up to one byte past the limit, so that the caller can detect a file that is too large.
   */
  public static byte[] bytes(Path path, long expectedSize, int mostBytes) throws IOException {
    try (InputStream input = Files.newInputStream(path)) {
      byte[] bytes = new byte[(int) Math.min(expectedSize, mostBytes)];
      int length = 0;
      for (int read = 1; read > 0 && length < bytes.length; length += read) {
        read = input.readNBytes(bytes, length, Math.min(LARGEST_READ, bytes.length - length));
      }
      // A pipe has no size, and a file may change while it is read.
      int next = input.read();
      if (next < 0) {
        return length == bytes.length ? bytes : Arrays.copyOf(bytes, length);
      }
      byte[] rest = input.readNBytes(mostBytes - length);
      return ByteBuffer.allocate(length + 1 + rest.length)
          .put(bytes, 0, length)
          .put((byte) next)
          .put(rest)
          .array();
    }
  }

  /** Why an operation failed, without the path that the JDK puts in its messages. */
  public static String reason(IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return "it does not exist";
    }
    if (failure instanceof AccessDeniedException) {
      return Remedy.DENIED;
    }
    String text =
        failure instanceof FileSystemException system ? system.getReason() : failure.getMessage();
    return text == null
        ? failure.getClass().getSimpleName()
        : text.toLowerCase(Locale.ROOT).replace("is a directory", "it is a folder");
  }

  /**
   * Help text for a path that cannot be read. It suggests a similar name for the first part that is
   * wrong.
   */
  static String advice(Path path) {
    Path wrong = path;
    while (wrong.getParent() != null && !Reads.exists(wrong.getParent())) {
      wrong = wrong.getParent();
    }
    if (Reads.isSymbolicLink(wrong) && !Reads.exists(wrong)) {
      return "fix the link `" + wrong + "`, which points to nothing";
    }
    return Spelling.didYouMean(
            String.valueOf(wrong.getFileName()), Reads.exists(wrong) ? List.of() : siblings(wrong))
        .orElse("check the path and its permissions");
  }

  /** The names in the same folder as {@code path}, for spelling suggestions. */
  public static List<String> siblings(Path path) {
    try (Stream<Path> entries = Files.list(requireNonNullElse(path.getParent(), path))) {
      return entries
          .limit(10_000)
          .map(entry -> String.valueOf(entry.getFileName()))
          .sorted()
          .toList();
    } catch (IOException | UncheckedIOException _) {
      return List.of();
    }
  }
}
