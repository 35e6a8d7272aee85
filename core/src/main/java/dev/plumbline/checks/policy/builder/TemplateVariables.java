package dev.plumbline.checks.policy.builder;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Lists the variables that a Jinja template reads from its record. A name that the template binds
 * anywhere is left out everywhere: a missed variable only skips a check, but a wrongly listed
 * variable could refuse a valid run.
 */
public final class TemplateVariables {
  private static final int MAX_LENGTH = 1 << 20;
  private static final Pattern OPENING = Pattern.compile("\\{[{%#]");
  private static final Pattern END_RAW = Pattern.compile("\\{%[-+]?\\s*+endraw\\s*+[-+]?%\\}");
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?sU)\"(?:[^\"\\\\]++|\\\\.)*+\"?|'(?:[^'\\\\]++|\\\\.)*+'?|\\w++|\\}\\}|%\\}|[=!<>]=|\\S");
  private static final Pattern WORD = Pattern.compile("(?U)\\w++");
  private static final Set<String> KEYWORDS =
      Set.of(
          "and",
          "else",
          "false",
          "False",
          "if",
          "in",
          "is",
          "loop",
          "none",
          "None",
          "not",
          "or",
          "recursive",
          "true",
          "True");
  private static final Set<String> READING_TAGS =
      Set.of("if", "elif", "for", "set", "with", "print");

  private final Set<String> read = new LinkedHashSet<>();
  private final Set<String> bound = new HashSet<>();
  private final Set<String> mentioned = new HashSet<>();

  private boolean hasMapping;

  private TemplateVariables() {}

  static Set<String> of(String template) {
    if (template.length() > MAX_LENGTH) {
      return Set.of();
    }
    TemplateVariables variables = scan(template);
    variables.read.removeAll(variables.bound);
    return variables.read;
  }

  /**
   * Errs the other way: it has every variable that the template reads, and may have other words.
   */
  public static Set<String> atMost(String template) {
    return scan(template).mentioned;
  }

  private static TemplateVariables scan(String template) {
    TemplateVariables variables = new TemplateVariables();
    Matcher opening = OPENING.matcher(template);
    int at = 0;
    while (opening.find(at)) {
      at = variables.tag(template, opening.group(), opening.end());
    }
    return variables;
  }

  /** Returns the index at which the text continues after the tag. */
  private int tag(String template, String opening, int start) {
    if (opening.equals("{#")) {
      int end = template.indexOf("#}", start);
      return end < 0 ? template.length() : end;
    }
    String closing = opening.equals("{{") ? "}}" : "%}";
    List<String> tokens = new ArrayList<>();
    Matcher token = TOKEN.matcher(template).region(start, template.length());
    while (token.find() && !token.group().equals(closing)) {
      tokens.add(token.group());
    }
    IntStream.range(0, tokens.size())
        .filter(i -> i == 0 || !tokens.get(i - 1).equals("."))
        .mapToObj(tokens::get)
        .forEach(mentioned::add);
    if (tokens.contains("{") && !hasMapping) {
      hasMapping = true;
      // The braces that close a mapping may look like the end of the tag, so all later words count.
      WORD.matcher(template)
          .region(start, template.length())
          .results()
          .forEach(word -> mentioned.add(word.group()));
    }
    if (!token.hasMatch()) {
      return template.length();
    }
    if (opening.equals("{{")) {
      expression(tokens);
      return token.end();
    }
    List<String> words =
        tokens.stream().dropWhile(word -> word.equals("-") || word.equals("+")).toList();
    if (!words.isEmpty() && words.getFirst().equals("raw")) {
      Matcher end = END_RAW.matcher(template);
      return end.find(token.end()) ? end.end() : template.length();
    }
    if (!words.isEmpty()) {
      statement(words.getFirst(), words.subList(1, words.size()));
    }
    return token.end();
  }

  private void statement(String keyword, List<String> rest) {
    if (!READING_TAGS.contains(keyword)) {
      bound.addAll(rest);
      return;
    }
    if (keyword.equals("for") || keyword.equals("set")) {
      rest.stream().takeWhile(word -> !word.equals("in") && !word.equals("=")).forEach(bound::add);
    }
    for (int i = 1; keyword.equals("with") && i < rest.size(); i++) {
      if (rest.get(i).equals("=")) {
        bound.add(rest.get(i - 1));
      }
    }
    expression(rest);
  }

  private void expression(List<String> tokens) {
    for (int i = 0; i < tokens.size(); i++) {
      String before = i > 0 ? tokens.get(i - 1) : "";
      String after = i + 1 < tokens.size() ? tokens.get(i + 1) : "";
      boolean isTest =
          before.equals("is") || (before.equals("not") && i > 1 && tokens.get(i - 2).equals("is"));
      boolean isLabel =
          before.equals(".") || before.equals("|") || after.equals("=") || after.equals("(");
      String word = tokens.get(i);
      boolean isName = word.startsWith("_") || Character.isLetter(word.codePointAt(0));
      if (isName && !isTest && !isLabel && !KEYWORDS.contains(word)) {
        read.add(word);
      }
    }
  }
}
