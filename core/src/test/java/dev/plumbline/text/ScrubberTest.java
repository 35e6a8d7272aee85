package dev.plumbline.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScrubberTest {
  private static final String KEY = "Hx4/ca+nary8&Pq2\"Wn6é";

  @Test
  void findsEachKeyOfAListAndAKnownFormThatNoVariableHolds() {
    Scrubber scrubber =
        Scrubber.of(
            Map.of("POOL_API_KEYS", "k3Xq9ZtW7vLm2Pb8,Hx4canary8Pq2Wn6Zr"), List.of(), List.of());

    assertThat(
            scrubber.scrub(
                "with Hx4canary8Pq2Wn6Zr and hf_" + "aB3dE5fG7hJ9kL2mN4pQ6rS8tU1vW3xY5z"))
        .isEqualTo("with [secret] and hf_[secret]");
    assertThat(scrubber.scrub("max_tokens=512 eos_token=</s> token: 7")).doesNotContain("[secret]");
  }

  @Test
  void findsASecretHoweverItIsEscaped() {
    Scrubber scrubber = Scrubber.of(Map.of("ANY", KEY), List.of("ANY"), List.of());
    String inUrl = URLEncoder.encode(KEY, UTF_8);

    assertThat(
            List.of(
                KEY,
                inUrl,
                inUrl.replace("%2F", "%2f"),
                URLEncoder.encode(inUrl, UTF_8),
                "Hx4\\/ca+nary8\\u0026Pq2\\\"Wn6\\u00e9",
                "Hx4\\\\\\/ca+nary8&Pq2\\\\\\\"Wn6é",
                "Hx4&#x2F;ca+nary8&amp;Pq2&quot;Wn6é"))
        .allSatisfy(
            text -> assertThat(scrubber.scrub("key " + text + ".")).isEqualTo("key [secret]."));
    assertThat(List.of("a:", "ab:", "abc:"))
        .allSatisfy(user ->
            assertThat(
                    scrubber.scrub(
                        Base64.getEncoder().encodeToString((user + KEY).getBytes(UTF_8))))
                .matches(".{0,8}\\[secret].{0,4}"));
  }

  @ParameterizedTest
  @CsvSource({
    "SEARCH_API_KEY, plain-words-as-a-key, true, true",
    "DB_PASS, Zq7canary4Lw9, true, true",
    "DATABASE, postgres://app:Zq7canary4Lw9@db/main, true, true",
    "SEARCH, Zq7canary4Lw9Xt2Vb8Nm3Kd, false, true",
    "GIT_COMMIT, e500bf2a2a42e83eeaeedbd1b8f80ba28434fb27, false, false",
    "LANG_KEY, Brazilian Portuguese, false, false",
    "PWD, /tmp/tmp8x2k_q9z/a1b2c3d4e5, false, false",
    "EXEMPT_API_KEY, Zq7canary4Lw9Xt2Vb8Nm3Kd, false, false"
  })
  void knowsUndeclaredSecrets(String name, String value, boolean always, boolean onceRead) {
    Scrubber scrubber = Scrubber.of(Map.of(name, value), List.of(), List.of("EXEMPT_API_KEY"));

    assertThat(scrubber.scrub(value).contains("[secret]")).isEqualTo(always);
    assertThat(scrubber.knowing(name, value).scrub(value).contains("[secret]")).isEqualTo(onceRead);
  }

  @Test
  void shortSecretIsScrubbedButSpoilsNoRow() {
    Scrubber scrubber = Scrubber.of(Map.of("PIN", "tiger"), List.of("PIN"), List.of());

    assertThat(scrubber.scrub("a tiger")).isEqualTo("a [secret]");
    assertThat(scrubber.secrets()).noneMatch(Scrubber.Secret::spoilsData);
  }
}
