package dev.plumbline.cli;

import dev.plumbline.contracts.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Repairs the digests that cite a changed file, as a careful forger would. */
final class Resealer {
  private final Path folder;
  private final Map<Path, String> digests;

  Resealer(Path folder) throws IOException {
    this.folder = folder;
    this.digests = digests();
  }

  void reseal() throws IOException {
    for (Map<Path, String> now = digests(); !now.equals(digests); now = digests()) {
      for (Path file :
          now.keySet().stream().filter(path -> path.toString().endsWith(".json")).toList()) {
        String text = Files.readString(file);
        for (Map.Entry<Path, String> old : digests.entrySet()) {
          String digest = now.get(old.getKey());
          // A staging folder is named after half a digest.
          text =
              text.replace(old.getValue(), digest)
                  .replace(old.getValue().substring(0, 32), digest.substring(0, 32));
        }
        Files.writeString(file, text);
      }
      digests.putAll(now);
    }
  }

  Map<Path, String> digests() throws IOException {
    Map<Path, String> all = new HashMap<>();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        all.put(file, Sha256.of(Files.readAllBytes(file)).hex());
      }
    }
    return all;
  }
}
