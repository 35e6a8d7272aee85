package dev.plumbline.runner.locking;

import dev.plumbline.contracts.ArtifactReference;
import dev.plumbline.contracts.Sha256;
import dev.plumbline.contracts.Workspace;
import dev.plumbline.diagnostics.Code;
import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Host;
import dev.plumbline.runner.system.Reads;
import dev.plumbline.runner.system.ResultCache;
import dev.plumbline.runner.system.RunnerException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;

/** The archive that jobs run: this installation, with fixed times, owners and order. */
public final class Bundle {
  /**
   * Files that are specific to the machine that built the installation, and of no use on another.
   */
  private static final Pattern LEFT_OUT =
      Pattern.compile("(startup\\.aot.*|stamp|src(/.*)?|.*__pycache__.*)?");

  private Bundle() {}

  /** Packs the archive, unless the workspace has it already. */
  public static ArtifactReference store(
      Host host, Workspace workspace, ResultCache cache, Consumer<String> progress)
      throws RunnerException {
    Path home = host.installation();
    Path folder = Path.of(workspace.runtime().text());
    List<Path> files = files(home);
    RunnerException.Work<Sha256> pack =
        () -> {
          progress.accept("packing the runtime bundle");
          return pack(home, files, workspace, folder);
        };
    Sha256 digest = cache.getOrCompute("bundle", files, Sha256.SHAPE, pack);
    Path stored = Path.of(workspace.bundle(digest).text());
    if (!Reads.exists(stored) || !cache.digest(stored, Code.LOCK_BUNDLE).equals(digest)) {
      digest = pack.run();
    }
    return new ArtifactReference(workspace.bundle(digest), digest);
  }

  /** This installation's digest. Nothing is stored. */
  public static Sha256 digest(Host host, ResultCache cache) throws RunnerException {
    Path home = host.installation();
    List<Path> files = files(home);
    return cache.getOrCompute(
        "bundle",
        files,
        Sha256.SHAPE,
        () -> {
          try {
            return write(home, files, OutputStream.nullOutputStream());
          } catch (IOException failure) {
            throw RunnerException.unreadable(Code.UNAVAILABLE, home, failure);
          }
        });
  }

  private static List<Path> files(Path home) throws RunnerException {
    try {
      return Folders.walkThroughLinks(home).stream()
          .filter(file ->
              !LEFT_OUT.matcher(home.relativize(file).toString()).matches()
                  && Reads.isRegularFile(file))
          .toList();
    } catch (IOException failure) {
      throw RunnerException.unreadable(Code.UNAVAILABLE, home, failure);
    }
  }

  private static Sha256 pack(Path home, List<Path> files, Workspace workspace, Path folder)
      throws RunnerException {
    try (Folders.Scratch scratch = Folders.Scratch.in(folder)) {
      Path archive = scratch.path().resolve("bundle");
      Sha256 digest = write(home, files, Files.newOutputStream(archive));
      AtomicFile.moveIntoPlace(archive, Path.of(workspace.bundle(digest).text()));
      return digest;
    } catch (IOException failure) {
      throw RunnerException.unwritable(folder, failure);
    }
  }

  /** Closes the stream, and returns the digest of what it got. */
  private static Sha256 write(Path home, List<Path> files, OutputStream output) throws IOException {
    MessageDigest digest = Sha256.newDigest();
    GzipParameters gzip = new GzipParameters();
    gzip.setCompressionLevel(1);
    gzip.setBufferSize(1 << 16);
    try (TarArchiveOutputStream tar =
        new TarArchiveOutputStream(
            new GzipCompressorOutputStream(
                new BufferedOutputStream(new DigestOutputStream(output, digest)), gzip))) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_GNU);
      for (Path file : files) {
        TarArchiveEntry entry = new TarArchiveEntry(home.relativize(file).toString());
        entry.setModTime(FileTime.fromMillis(0));
        entry.setMode(Reads.isExecutable(file) ? 0755 : 0644);
        entry.setSize(Files.size(file));
        tar.putArchiveEntry(entry);
        Files.copy(file, tar);
        tar.closeArchiveEntry();
      }
    }
    return Sha256.of(digest);
  }
}
