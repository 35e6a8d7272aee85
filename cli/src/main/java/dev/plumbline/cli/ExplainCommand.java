package dev.plumbline.cli;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.document.Node;
import dev.plumbline.text.Spelling;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Explain a diagnostic's code, or list all codes.")
final class ExplainCommand extends Subcommand {
  @Parameters(paramLabel = "CODE", arity = "0..1", description = "Such as tp-divides-gpus.")
  @Nullable String name;

  @Override
  Exit run(Console console) {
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

  /** The code's section of the manual. */
  static String explanation(Code code) {
    return Resources.text("diagnostics.md")
        .lines()
        .dropWhile(line -> !line.equals("### " + code))
        .skip(1)
        .takeWhile(line -> !line.startsWith("#"))
        .collect(Collectors.joining("\n"))
        .strip();
  }
}
