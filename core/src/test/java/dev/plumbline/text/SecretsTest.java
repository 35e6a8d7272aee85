package dev.plumbline.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "HF_TOKEN",
        "clientSecret",
        "dbPassword",
        "--api-key",
        "AWS_ACCESS_KEY_ID",
        "PROXY_AUTH",
        "OPENAI_APIKEY",
        "Authorization",
        "token_value"
      })
  void secretNames(String name) {
    assertThat(Secrets.isSecretName(name)).isTrue();
    assertThat(Secrets.isSecretKey(name)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "max_tokens",
        "TOKENIZERS_PARALLELISM",
        "keyboard",
        "author",
        "stop_token_ids",
        "eos_token",
        "--long-prefill-token-threshold",
        ""
      })
  void harmlessNames(String name) {
    assertThat(Secrets.isSecretName(name)).isFalse();
  }

  @Test
  void databaseKeysAreHarmlessOnlyInData() {
    assertThat(Secrets.isSecretName("customerForeignKey")).isTrue();
    assertThat(Secrets.isSecretKey("customerForeignKey")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "see redis://:pw@host/0, see redis://:***@host/0",
    "https://me:p@ss@host, https://me:***@host",
    "x=hf_abcdefghij0123456789, x=hf_***",
    "hf_abcdefghij012345678, hf_abcdefghij012345678",
    "task-abcdefghij0123456789, task-abcdefghij0123456789",
    "https://host:8443/a@b, https://host:8443/a@b"
  })
  void credentialsInText(String text, String shown) {
    assertThat(Secrets.withoutCredentials(text)).isEqualTo(shown);
    assertThat(Secrets.hasCredential(text)).isEqualTo(!text.equals(shown));
  }
}
