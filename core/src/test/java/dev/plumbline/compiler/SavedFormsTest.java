package dev.plumbline.compiler;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.testing.Scenario;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** However an editor saved the files, the plan is the same. */
class SavedFormsTest {
  private static final String MARK = Character.toString(0xFEFF);

  private static Result<Compiled> compile(String yaml, String json, Function<String, byte[]> save) {
    return Scenario.compile(
        new Source("run." + yaml, save.apply(Scenario.text("run.yaml"))),
        new Source("profile." + yaml, save.apply(Scenario.text("profile.yaml"))),
        new Source("lock." + json, save.apply(Scenario.text("run.lock.json"))),
        Options.NONE);
  }

  @ParameterizedTest
  @CsvSource({
    "UTF-8,true",
    "UTF-16LE,true",
    "UTF-16BE,true",
    "UTF-16LE,false",
    "UTF-16BE,false",
    "UTF-32LE,true",
    "UTF-32BE,true"
  })
  void encodingAndLineEndsMakeNoDifference(Charset charset, boolean marked) {
    for (String lineEnd : List.of("\n", "\r\n", "\r")) {
      Result<Compiled> saved =
          compile(
              "YML",
              "JSON",
              text -> ((marked ? MARK : "") + text.replace("\n", lineEnd)).getBytes(charset));

      assertThat(saved.orElseThrow().plan().digest())
          .isEqualTo(Scenario.EVERYTHING.plan().digest());
    }
  }

  @Test
  void anchorsMakeNoDifference() {
    Result<Compiled> anchored =
        compile(
            "yaml",
            "json",
            text ->
                text.replace("image: {name: vllm}\n", "image: &image {name: vllm}\n")
                    .replace("image: {name: vllm},", "<<: {image: *image},")
                    .getBytes(UTF_8));

    assertThat(anchored.orElseThrow().plan().digest())
        .isEqualTo(Scenario.EVERYTHING.plan().digest());
  }

  @Test
  void latin1IsRefusedAtItsFirstLetter() {
    assertThat(
            compile("yaml", "json", text -> text.getBytes(StandardCharsets.ISO_8859_1))
                .diagnostics())
        .singleElement()
        .extracting(Diagnostic::code, Diagnostic::message, error -> error.location().line())
        .containsExactly(Code.ENCODING, "the byte 0xF6 is not UTF-8", 14);
  }

  @Test
  void placesCountCharactersWhateverTheEncoding() {
    Result<Compiled> broken =
        compile(
            "yaml",
            "json",
            text ->
                (MARK + text.replace("😀\"}", "😀\", x: .nan}").replace("\n", "\r\n"))
                    .getBytes(StandardCharsets.UTF_16LE));

    assertThat(broken.diagnostics())
        .singleElement()
        .extracting(error -> error.location().line() + ":" + error.location().column())
        .isEqualTo("14:105");
  }
}
