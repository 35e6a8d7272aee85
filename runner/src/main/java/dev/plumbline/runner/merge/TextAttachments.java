package dev.plumbline.runner.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plumbline.runner.system.AtomicFile;
import dev.plumbline.runner.system.Folders;
import dev.plumbline.runner.system.Reads;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Scanner;

/** Takes the site's paths out of the text files that plugins have written, such as their logs. */
final class TextAttachments {
  private TextAttachments() {}

  static void hide(SiteFacts site, Path folder) throws IOException {
    for (Path file : Folders.walk(folder)) {
      if (!file.startsWith(folder.resolve(DatasetFiles.IMAGES))
          && Reads.isRegularFile(file)
          && isTextWithPaths(site, file)) {
        rewrite(site, file);
      }
    }
  }

  private static boolean isTextWithPaths(SiteFacts site, Path file) throws IOException {
    boolean hasPaths = false;
    try (BufferedReader text = Reads.patiently(() -> Files.newBufferedReader(file))) {
      for (String line = text.readLine(); line != null; line = text.readLine()) {
        if (line.indexOf('\0') >= 0) {
          return false;
        }
        hasPaths |= line.contains("/") && !site.outOfContent(line).equals(line);
      }
      return hasPaths;
    } catch (CharacterCodingException _) {
      return false;
    }
  }

  private static void rewrite(SiteFacts site, Path file) throws IOException {
    // Each line keeps its own line break.
    try (Scanner lines = new Scanner(file, UTF_8).useDelimiter("(?<=\n)")) {
      AtomicFile.replace(
          file,
          sink ->
              lines.forEachRemaining(line -> {
                byte[] bytes = site.outOfContent(line).getBytes(UTF_8);
                sink.accept(bytes, 0, bytes.length);
              }));
      if (lines.ioException() != null) {
        throw lines.ioException();
      }
    }
  }
}
