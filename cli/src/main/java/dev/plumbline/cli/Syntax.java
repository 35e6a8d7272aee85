package dev.plumbline.cli;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.shape.Format;
import dev.plumbline.text.Spelling;
import dev.plumbline.text.Words;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.TypeConversionException;

/**
 * Declares a command's arguments through picocli's API, because picocli's annotations would add 40
 * ms to every start.
 */
final class Syntax {
  private final CommandSpec spec = CommandSpec.create();

  Syntax(String... description) {
    spec.usageMessage().description(description).sortOptions(false).abbreviateSynopsis(true);
  }

  /** Converts an argument, and throws {@link TypeConversionException} if it cannot. */
  interface Converter<T> extends ITypeConverter<T> {}

  <T> Supplier<T> parameter(String label, Converter<T> converter, String description) {
    return positional(label, "1", Object.class, converter, description)::getValue;
  }

  <T> Supplier<Optional<T>> optionalParameter(
      String label, Converter<T> converter, String description) {
    ArgSpec parameter = positional(label, "0..1", Object.class, converter, description);
    return () -> Optional.ofNullable(parameter.getValue());
  }

  /** Takes one or more values, so it must be the last parameter. */
  <T> Supplier<List<T>> parameters(String label, Converter<T> converter, String description) {
    return positional(label, "1..*", List.class, converter, description)::getValue;
  }

  /** {@code names} are separated by spaces. */
  <T> Supplier<Optional<T>> option(
      String names, String label, Converter<T> converter, String description) {
    ArgSpec option =
        add(
            OptionSpec.builder(names.split(" ", -1))
                .paramLabel(label)
                .type(Object.class)
                .converters(converter)
                .description(description));
    return () -> Optional.ofNullable(option.getValue());
  }

  Supplier<List<String>> repeatedOption(String name, String label, String description) {
    ArgSpec option =
        add(
            OptionSpec.builder(name)
                .paramLabel(label)
                .type(List.class)
                .auxiliaryTypes(String.class)
                .description(description));
    return option::stringValues;
  }

  /** An option that takes all words up to the next option, so that shell wildcards work. */
  Supplier<List<String>> listOption(String name, String label, String description) {
    return add(
            OptionSpec.builder(name)
                .paramLabel(label)
                .arity("1..*")
                .type(List.class)
                .auxiliaryTypes(String.class)
                .description(description))
        ::stringValues;
  }

  BooleanSupplier flag(String name, String description) {
    ArgSpec option =
        add(
            OptionSpec.builder(name.split(" ", -1))
                .type(boolean.class)
                .initialValue(false)
                .description(description));
    return option::getValue;
  }

  static Converter<String> oneOf(Collection<String> words) {
    return text -> {
      if (!words.contains(text)) {
        throw new TypeConversionException(Spelling.suggest(text, words, "use"));
      }
      return text;
    };
  }

  static <E extends Enum<E>> Converter<E> choice(E[] constants) {
    List<String> words = Stream.of(constants).map(Words::of).toList();
    return text -> constants[words.indexOf(oneOf(words).convert(text))];
  }

  static Converter<String> matching(Format format, String expectation) {
    return text -> {
      if (!format.accepts(text)) {
        throw new TypeConversionException("give " + expectation);
      }
      return text;
    };
  }

  /** Parses a number from 0 up. The form {@code shard-00003} is also accepted. */
  static Integer index(String text) {
    if (!text.matches("([a-z]+-)?[0-9]{1,9}")) {
      throw new TypeConversionException("give a number");
    }
    return Integer.valueOf(text.substring(text.indexOf('-') + 1));
  }

  static Identifier identifier(String text) {
    if (!Identifier.FORMAT.accepts(text)) {
      throw new TypeConversionException(
          "an id has up to 128 letters, digits, `.`, `_` and `-`, and starts with a letter or digit");
    }
    return new Identifier(text);
  }

  static OptionSpec help() {
    return OptionSpec.builder("-h", "--help")
        .usageHelp(true)
        .description("Show this help.")
        .build();
  }

  /** Adds what every command takes. {@link Plumb} reads the format before anything is parsed. */
  CommandSpec finish() {
    var _ =
        option(
            "--format",
            "human|json",
            oneOf(List.of("human", "json")),
            "Print readable text, or JSON.");
    return spec.addOption(help());
  }

  private ArgSpec add(OptionSpec.Builder builder) {
    OptionSpec option = builder.build();
    spec.addOption(option);
    return option;
  }

  private ArgSpec positional(
      String label, String arity, Class<?> type, Converter<?> converter, String description) {
    PositionalParamSpec parameter =
        PositionalParamSpec.builder()
            .index(spec.positionalParameters().size() + (type == List.class ? "..*" : ""))
            .arity(arity)
            .required(!arity.startsWith("0"))
            .paramLabel(label)
            .type(type)
            .auxiliaryTypes(Object.class)
            .converters(converter)
            .description(description)
            .build();
    spec.addPositional(parameter);
    return parameter;
  }
}
