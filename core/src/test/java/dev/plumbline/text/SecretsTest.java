package dev.plumbline.text;

import static org.assertj.core.api.Assertions.assertThat;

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
        "token_value",
        "PGPASSWORD",
        "OPENAI_API_KEY_2"
      })
  void secretNames(String name) {
    assertThat(SecretNames.isSecretName(name)).isTrue();
    assertThat(SecretNames.isSecretData(name, "canary")).isTrue();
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
        "customerForeignKey",
        "prompt_cache_key",
        "HF_TOKEN_PATH",
        "secretary",
        "--long-prefill-token-threshold",
        ""
      })
  void harmlessNames(String name) {
    assertThat(SecretNames.isSecretName(name)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"DB_PASS", "GITHUB_PAT", "OPENAI_KEY_2", "answer_key"})
  void someNamesNeedARandomValueInData(String name) {
    assertThat(SecretNames.isSecretSetting(name, "canary")).isTrue();
    assertThat(SecretNames.isSecretData(name, "canary")).isFalse();
    assertThat(SecretNames.isSecretData(name, "k3Xq9ZtW7v")).isTrue();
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
    assertThat(Secrets.masked(text)).isEqualTo(shown);
    assertThat(Secrets.in(text, Secrets.Context.PROSE).isEmpty()).isEqualTo(text.equals(shown));
  }
}
