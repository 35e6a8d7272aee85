package dev.plumbline.runner.locking.cluster;

import dev.plumbline.contracts.TimeLimit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The keys and values with which Slurm describes one object, such as a node or a partition. */
record Settings(Map<String, String> values) {
  private static final Pattern PAIR = Pattern.compile("(?:^| )([A-Za-z_]+)=(\\S*)");
  private static final Set<String> UNSET =
      Set.of("", "(null)", "N/A", "NONE", "UNLIMITED", "INFINITE");

  /**
   * From {@code scontrol --oneliner}. Free text, such as a reason, comes after the keys that count.
   */
  static List<Settings> ofLines(String text) {
    return text.lines()
        .map(line ->
            new Settings(
                PAIR.matcher(line)
                    .results()
                    .collect(
                        Collectors.toMap(
                            pair -> pair.group(1), pair -> pair.group(2), (first, _) -> first))))
        .toList();
  }

  /** From {@code scontrol show config}. */
  static Settings ofConfig(String text) {
    return new Settings(
        text.lines()
            .map(line -> line.split("=", 2))
            .filter(parts -> parts.length == 2)
            .collect(
                Collectors.toMap(
                    parts -> parts[0].strip(), parts -> parts[1].strip(), (first, _) -> first)));
  }

  /** From {@code --parsable2 --noheader}. */
  static List<Settings> ofRows(List<String> columns, String text) {
    return text.lines()
        .map(line -> line.split("\\|", -1))
        .filter(cells -> cells.length == columns.size())
        .map(cells ->
            new Settings(
                IntStream.range(0, cells.length)
                    .boxed()
                    .collect(Collectors.toMap(columns::get, i -> cells[i]))))
        .toList();
  }

  Optional<String> text(String key) {
    return Optional.ofNullable(values.get(key)).filter(value -> !UNSET.contains(value));
  }

  boolean is(String key, String value) {
    return value.equals(values.get(key));
  }

  List<String> list(String key) {
    return text(key).stream()
        .flatMap(value -> Stream.of(value.split(",", -1)))
        .filter(item -> !item.isEmpty())
        .distinct()
        .sorted()
        .toList();
  }

  Optional<Long> number(String key) {
    return text(key).filter(value -> value.matches("[0-9]{1,18}")).map(Long::valueOf);
  }

  Optional<Long> seconds(String key) {
    return text(key)
        .filter(value -> value.matches("([0-9]{1,4}-)?[0-9]{1,4}(:[0-9]{1,2}){0,2}"))
        .map(value -> value.matches("[-0:]+") ? 0L : TimeLimit.of(value).seconds());
  }
}
