package dev.plumbline.fit;

import dev.plumbline.contracts.Memory;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * The memory of a GPU as CUDA reports it, in GiB. It is a range, since a name can fit several
 * cards.
 *
 * @param isA100 vLLM gives that card smaller batches than others of its size
 */
public record Gpu(double least, double most, boolean isA100) {
  private record Card(List<String> words, double least, double most) {}

  // From public start-up logs. The first card whose words are all in the type's name is used.
  private static final List<Card> CARDS =
      List.of(
          card("t4", 14.56, 14.74),
          card("l4", 22.03, 22.16),
          card("a10g", 22.03, 22.16),
          card("4090", 23.64, 23.64),
          card("a100 40gb", 39.39, 39.56),
          card("a100 80gb", 79.15, 79.32),
          card("a100", 39.39, 79.32),
          card("l40s", 44.39, 44.55),
          card("a40", 44.39, 44.55),
          card("a6000", 44.43, 47.43),
          card("h100 nvl", 93.02, 93.02),
          card("h100 80gb", 79.18, 79.22),
          card("h100 hbm3", 79.18, 79.22),
          card("h100", 79.18, 93.02),
          card("h200", 139.7, 139.8),
          card("b200", 178.35, 178.35),
          card("gb200", 184.5, 185.0),
          card("b300", 268.1, 268.6),
          card("gb300", 277.0, 277.5));

  private static final Pattern SLICE = Pattern.compile("[0-9]g[._][0-9]+gb");

  /** By its GRES type, such as {@code nvidia_h100_pcie}. A MIG slice is never known. */
  public static Optional<Gpu> ofType(String type) {
    String name = type.toLowerCase(Locale.ROOT);
    List<String> words = List.of(name.split("[^a-z0-9]+", -1));
    return CARDS.stream()
        .filter(card -> words.containsAll(card.words) && !SLICE.matcher(name).find())
        .findFirst()
        .map(card -> new Gpu(card.least, card.most, words.contains("a100")));
  }

  /** A GPU whose size the profile states. */
  public static Gpu ofSize(Memory size, boolean isA100) {
    return new Gpu(size.mebibytes() / 1024.0, size.mebibytes() / 1024.0, isA100);
  }

  /** The range that covers both GPUs, for a job that may get either. */
  public Gpu or(Gpu other) {
    return new Gpu(
        Math.min(least, other.least), Math.max(most, other.most), isA100 && other.isA100);
  }

  private static Card card(String words, double least, double most) {
    return new Card(List.of(words.split(" ", -1)), least, most);
  }
}
