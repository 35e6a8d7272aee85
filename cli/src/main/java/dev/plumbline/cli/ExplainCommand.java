package dev.plumbline.cli;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.runner.system.Packaged;
import dev.plumbline.text.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

final class ExplainCommand implements Command {
  private final Syntax syntax = new Syntax("Explain a diagnostic's code, or list all codes.");
  private final Supplier<Optional<String>> argument =
      syntax.optionalParameter("CODE", text -> text, "Such as tp-divides-gpus.");

  @Override
  public Syntax syntax() {
    return syntax;
  }

  @Override
  public Exit run(Console console) {
    String name = argument.get().orElse(null);
    List<String> names = Stream.of(Code.values()).map(Code::toString).toList();
    if (name == null) {
      if (console.json()) {
        console.print(Node.Mapping.EMPTY.with("codes", Node.of(names, Node::of)));
      } else {
        console.print(String.join("\n", names) + "\n");
      }
      return Exit.HOLDS;
    }
    if (!names.contains(name)) {
      return console.usage(
          "there is no code `" + name + "`",
          Spelling.didYouMean(name, names).orElse("`plumb explain` lists them"));
    }
    Code code = Code.valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
    if (console.json()) {
      console.print(
          Node.Mapping.EMPTY
              .with("code", name)
              .with("severity", code.severity().toString())
              .with("explanation", explanation(code).replace('\n', ' ')));
    } else {
      console.print(code.severity() + "[" + code + "]\n\n" + explanation(code) + "\n");
    }
    return Exit.HOLDS;
  }

  /** The code's entry in the packaged list of diagnostics. */
  static String explanation(Code code) {
    return Packaged.text("diagnostics.md")
        .lines()
        .dropWhile(line -> !line.equals("### " + code))
        .skip(1)
        .takeWhile(line -> !line.startsWith("#"))
        .collect(Collectors.joining("\n"))
        .strip();
  }
}
