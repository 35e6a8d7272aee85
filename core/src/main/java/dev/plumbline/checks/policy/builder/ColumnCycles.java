package dev.plumbline.checks.policy.builder;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.resolve.Builder;
import dev.plumbline.shape.Findings;
import dev.plumbline.shape.Located;
import dev.plumbline.shape.Place;
import dev.plumbline.text.Words;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds columns that depend on each other in a cycle. Uncertain dependencies are ignored. */
final class ColumnCycles {
  private static final Set<String> PROMPTED =
      Set.of("llm-text", "llm-code", "llm-structured", "llm-judge", "image");
  private static final List<String> SIDE_EFFECTS = List.of("__trace", "__reasoning_content");
  private static final int MAX_SHOWN = 8;

  private record Need(String column, String needed, Place place) {}

  private ColumnCycles() {}

  static void check(Builder builder, Findings findings) {
    Map<String, Place> columns = Builder.byName(builder.columns(), "name");
    Map<String, List<Need>> needs = new LinkedHashMap<>();
    columns.forEach(
        (name, column) -> needs.put(name, needsOf(name, column, columns.keySet(), findings)));

    // Depth first without recursion, since a chain of columns can be long.
    Set<String> finished = new HashSet<>();
    Map<String, Iterator<Need>> open = new HashMap<>();
    List<Need> path = new ArrayList<>();
    for (String start : columns.keySet()) {
      String current = start;
      while (!finished.contains(start) && !findings.isFull()) {
        Iterator<Need> rest =
            open.computeIfAbsent(current, name -> requireNonNull(needs.get(name)).iterator());
        if (!rest.hasNext()) {
          open.remove(current);
          finished.add(current);
          current = path.isEmpty() ? start : path.removeLast().column;
          continue;
        }
        Need need = rest.next();
        if (open.containsKey(need.needed)) {
          report(
              Stream.concat(
                      path.stream().dropWhile(step -> !step.column.equals(need.needed)),
                      Stream.of(need))
                  .toList(),
              findings);
        } else if (!finished.contains(need.needed)) {
          path.add(need);
          current = need.needed;
        }
      }
    }
  }

  private static void report(List<Need> cycle, Findings findings) {
    Need first = cycle.getFirst();
    List<String> names = Words.quoted(cycle.stream().map(Need::column).toList());
    Findings.Finding finding =
        findings
            .report(
                Code.COLUMN_CYCLE,
                first.place,
                "{} depend on each other in a cycle; here `{}` needs `{}`",
                Words.and(names),
                first.column,
                first.needed)
            .atWord(first.needed);
    for (Need need : cycle.stream().skip(1).limit(MAX_SHOWN).toList()) {
      finding = finding.showing(need.place, "`{}` needs `{}`", need.column, need.needed);
    }
    finding.help("remove one of these references, so that some column can be generated first");
  }

  /** One dependency for each other column that this column reads. */
  private static List<Need> needsOf(
      String name, Place column, Set<String> columns, Findings findings) {
    Map<String, Need> needs = new LinkedHashMap<>();
    for (Located<String> reference : references(column)) {
      String needed = producer(reference.value(), columns);
      if (needed.equals(name)) {
        findings
            .report(
                Code.COLUMN_SELF,
                reference.place(),
                "`{}` refers to itself, and has no value yet when it is generated",
                name)
            .help("refer to another column, or rename this one");
      } else if (columns.contains(needed)) {
        needs.putIfAbsent(needed, new Need(name, needed, reference.place()));
      }
    }
    return List.copyOf(needs.values());
  }

  static String producer(String reference, Set<String> columns) {
    for (String suffix : SIDE_EFFECTS) {
      if (reference.endsWith(suffix) && !columns.contains(reference)) {
        return reference.substring(0, reference.length() - suffix.length());
      }
    }
    return reference;
  }

  /** The meaning of a plugin column's fields is unknown, so only its {@code skip} is read. */
  private static List<Located<String>> references(Place column) {
    List<Place> templates = new ArrayList<>(List.of(column.at("skip", "when")));
    List<Place> names = new ArrayList<>();
    String type = requireNonNullElse(column.at("column_type").string(), "");
    switch (type) {
      case "expression" -> templates.add(column.at("expr"));
      case "embedding" -> names.add(column.at("target_column"));
      case "validation" -> names.addAll(column.at("target_columns").items());
      default -> {
        if (PROMPTED.contains(type)) {
          templates.addAll(List.of(column.at("prompt"), column.at("system_prompt")));
          column
              .at("multi_modal_context")
              .items()
              .forEach(context -> names.add(context.at("column_name")));
        }
      }
    }
    List<Located<String>> references = new ArrayList<>();
    names.forEach(
        name -> references.add(new Located<>(requireNonNullElse(name.string(), ""), name)));
    for (Place template : templates) {
      TemplateVariables.of(requireNonNullElse(template.string(), ""))
          .forEach(name -> references.add(new Located<>(name, template)));
    }
    return references;
  }
}
