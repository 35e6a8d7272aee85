package dev.plumbline.runner.merge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.document.Canonical;
import dev.plumbline.runner.system.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SiteFactsTest {
  private final SiteFacts site =
      new SiteFacts(List.of("/scratch/ada/my work/runs/r"), List.of("ada", "research", "login1"));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      value = {
        "no /scratch/ada/my work/x.txt here | no [path] here",
        "No such file: '/lustre/a team/x' | No such file: '[path]'",
        "at /opt/app/tool.py:12, ~/x and ../bob/y | at [path]:12, [path] and [path]",
        "see file:///data/x | see [path]",
        "POST http://gpu7.example:8000/v1 failed | POST [host] failed",
        "10.0.0.7:8000, gpu-07:8000, [fe80::1]:80 | [host], [host], [host]",
        "Pool(host='gpu', port=80) on node gpu-07 | Pool(host='[host]', port=80) on node [host]",
        "bob@login2 at api.corp.example.com | [host] at [host]",
        "ada of research, login1; adapter | [name] of [name], [name]; adapter",
        "3/4 tokens/s and/or </think>: 4096 > 2048 | 3/4 tokens/s and/or </think>: 4096 > 2048"
      })
  void messageKeepsOnlyItsWords(String message, String expected) {
    assertThat(site.outOfMessage(message)).isEqualTo(expected);
  }

  @Test
  void builderKeepsItsPromptsAndTheNamesOfItsFiles() {
    String builder =
        """
        {"endpoint_url": "http://gpu7/check", "path": "/store/team/seed.csv", "values": ["research", "/help"],
         "prompt": "As a research aide, explain /etc/fstab, not /scratch/ada/notes.txt"}\
        """;

    assertThat(
            Canonical.COMPACT.text(
                site.outOfSettings(Json.parse(builder.getBytes(UTF_8)).orElseThrow())))
        .contains("\"[host]\"", "\"seed.csv\"", "\"research\"", "\"/help\"")
        .contains("As a research aide, explain /etc/fstab, not [path]");
  }
}
