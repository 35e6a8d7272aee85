package dev.plumbline.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.diagnostics.Code;
import dev.plumbline.diagnostics.Diagnostic;
import dev.plumbline.diagnostics.Result;
import dev.plumbline.diagnostics.Source;
import dev.plumbline.document.Node;
import dev.plumbline.testing.Scenario;
import dev.plumbline.testing.Trees;
import dev.plumbline.text.Secrets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Puts a secret, in many shapes, into every string of a run file, builder, profile and lock. */
class SecretPropertiesTest {
  private static final Scenario LARGE =
      Scenario.EVERYTHING
          .run(
              "/builder/inline/columns",
              """
              - {name: question, column_type: llm-text, model_alias: writer, prompt: "About {{ topic }}"}
              - {name: checked, column_type: validation, target_columns: [question], validator_type: remote,
                 validator_params: {endpoint_url: "https://checks.example.org"}}
              - {name: tone, column_type: sampler, sampler_type: category, params: {values: [warm]}}
              """)
          .run("/builder/inline/model_configs/0/inference_parameters", "{extra_body: {user: team}}")
          .run("/invocation/mcp_providers/1/environment", "{MODE: {type: literal, value: quick}}")
          .lock("/hosted_model_providers/1/extra_headers", "{X-Team: research}");

  private static Stream<String> shapes() {
    return Stream.of(
        "https://bob@corp.com:%s@host/v1",
        "https://%s@host/repository.git",
        "postgresql://bob:a/b%s@host:5432/db",
        "https://host/check?mode=1&api_key=%s",
        "{\"apiKey\":\"%s\"}",
        "{\\\"client_secret\\\": \\\"%s\\\"}",
        "X-Gateway: Bearer %s",
        "Authorization: Basic %s",
        "token=%s",
        "redis://:%%40%s@cache",
        "host=db password={%s",
        "X-Gateway: Basic %s",
        "my password is %s",
        "Server=db;Password=%s;",
        "PGPASSWORD=%s psql",
        "serve --api-key %s",
        "hf_%s",
        "sk-proj-%s",
        "github_pat_%s",
        "xoxb-1234567890-%s",
        "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.%s",
        "-----BEGIN PRIVATE KEY----- %s%<s");
  }

  private static String random(Random chance) {
    String letters = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789";
    return chance
        .ints(24, 0, letters.length())
        .mapToObj(i -> letters.substring(i, i + 1))
        .collect(Collectors.joining());
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void secretIsRefusedAndNeverRepeated(String shape) {
    Random chance = new Random(shape.hashCode());
    List<String> leaks = new ArrayList<>();
    int tried = 0;
    for (int file = 0; file < 3; file++) {
      List<Node> files = List.of(LARGE.run(), LARGE.profile(), LARGE.lock());
      for (Map.Entry<String, Node> value : Trees.values(files.get(file)).entrySet()) {
        if (value.getValue() instanceof Node.Text text) {
          String secret = random(chance);
          String before = chance.nextBoolean() ? "" : text.text() + " ";
          List<Node> changed = new ArrayList<>(files);
          changed.set(
              file,
              Trees.with(
                  files.get(file), value.getKey(), Node.of(before + shape.formatted(secret))));
          Result<Compiled> result =
              new Scenario(changed.get(0), changed.get(1), changed.get(2), Options.NONE).compile();
          if (result.value().isPresent()
              || result.diagnostics().toString().contains(secret.substring(4, 14))) {
            leaks.add(value.getKey() + " " + result.diagnostics());
          }
          tried++;
        }
      }
    }
    assertThat(LARGE.errors()).isEmpty();
    assertThat(tried).isGreaterThan(100);
    assertThat(leaks).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/builder/inline/columns/0",
        "/invocation/model_concurrency",
        "/deployments/0/server/environment"
      })
  void secretAsAKeyIsRefusedAndNeverRepeated(String object) {
    String secret = random(new Random(1));
    Result<Compiled> result = LARGE.run(object + "/hf_" + secret, "1").compile();
    assertThat(Scenario.errors(result)).contains(Code.CREDENTIAL);
    assertThat(result.diagnostics().toString()).doesNotContain(secret);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "PGPASSWORD",
        "OPENAI_API_KEY_2",
        "GITHUB_PAT",
        "DB_PASS",
        "MYSQL_PWD",
        "SSHPASS",
        "SERVICE_KEY"
      })
  void variableThatIsNamedLikeASecretTakesNoPlainWord(String name) {
    Scenario named =
        LARGE.run("/deployments/0/server/environment/" + name, "{type: literal, value: canary}");
    assertThat(named.errors()).containsExactly(Code.SECRET_LITERAL);
    assertThat(named.compile().diagnostics().toString()).doesNotContain("canary");
    assertThat(named.run("/not_secret", "[" + name + "]").errors()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /builder/inline/model_configs/0/inference_parameters/extra_body/prompt_cache_key | questions-v2
          /builder/inline/columns/0/output_key | text
          /deployments/0/server/environment/PWD | {type: literal, value: /workspace}
          /deployments/0/server/environment/FIRST_PASS | {type: literal, value: greedy}
          /invocation/mcp_providers/1/args | [--no-auth, serve, --user, "1000:1000", "git@github.com:org/a.git"]
          /builder/inline/columns/0/prompt | '{"nextPageToken": "CAUQAA7x9Kp2LmQ4vB8z"}'
          /builder/inline/seed_config/source/token | HF_TOKEN
          /deployments/0/server/environment/HF_HUB_DISABLE_IMPLICIT_TOKEN | {type: literal, value: "1"}
          /deployments/0/server/environment/HF_TOKEN_PATH | {type: literal, value: /home/me/token}
          /deployments/0/server/environment/GOOGLE_APPLICATION_CREDENTIALS | {type: literal, value: /keys/me.json}
          /invocation/mcp_providers/1/args | [--no-auth, --api-key-file, /keys/a, "docker://ubuntu:22.04@sha256:ab"]
          /submission/comment | "topics: password resets, bearer bonds; key: results"
          /builder/inline/columns/0/prompt | "Connect to postgresql://user:password@localhost with {{ topic }}"
          /builder/inline/columns/0/prompt | "Call hf_hub_download_with_progress, or sk-learn-compatible-estimators"
          /builder/inline/columns/0/prompt | "Send `Authorization: Bearer <token>` or Bearer YOUR_API_KEY_HERE"
          /builder/inline/columns/0/prompt | "api_key = os.environ['OPENAI_API_KEY']; password=get_password_from_vault()"
          /builder/inline/columns/0/prompt | "See https://medium.com/@bob, http://localhost:8000/a@b and hf_xxxxxxxxxxxxxxxxxxxxxxxx"
          /builder/inline/columns/0/prompt | "mysql://{{ user }}:{{secret}}@db, postgres://postgres:postgres@db, AKIAIOSFODNN7EXAMPLE"
          """)
  void harmlessTextDrawsNoWord(String pointer, String yaml) {
    assertThat(LARGE.run(pointer, yaml).compile().diagnostics()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[-u, 'bob:canary']",
        "['bob:k3Xq9ZtW7v@tcp(db:3306)/x']",
        "['jdbc:oracle:thin:scott/k3Xq9ZtW7v@db']"
      })
  void loginWithoutAUrlIsRefused(String arguments) {
    assertThat(LARGE.run("/invocation/mcp_providers/1/args", arguments).errors())
        .containsExactly(Code.SECRET_ARGUMENT);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a swap of this token: 0x1f9840a85d5aF5bf1D1762F925BDADdC4201F984",
        "api_key = a1b2c3d4e5f6g7h8",
        "password = make2Hash4Users(user)"
      })
  void exampleInAPromptDrawsOnlyAWarning(String prompt) {
    assertThat(
            LARGE
                .run("/builder/inline/columns/0/prompt", "'" + prompt + "'")
                .compile()
                .diagnostics())
        .extracting(Diagnostic::code)
        .containsExactly(Code.SECRET_DOUBTFUL);
  }

  @Test
  void marksKeepTheRunsId() {
    assertThat(LARGE.run("/not_secret", "[a]").plan().runId()).isEqualTo(LARGE.plan().runId());
  }

  @Test
  void misspeltReferenceIsRefusedInABuilderToo() {
    assertThat(
            LARGE
                .run(
                    "/builder/inline/model_configs/0/inference_parameters/extra_body/user",
                    "'${SECRET: K}'")
                .errors())
        .containsExactly(Code.INTERPOLATION);
  }

  @Test
  void markedTextReachesAPlanThatOpensAgain() {
    Scenario example =
        LARGE.run(
            "/builder/inline/columns/0/prompt",
            "Log in at redis://app:demo1@cache, or redis://app:other2@cache");
    assertThat(example.run("/not_secret", "[demo1]").errors()).containsExactly(Code.CREDENTIAL);
    byte[] plan =
        Scenario.bytes(example.run("/not_secret", "[demo1, 'redis://app:other2@cache']").plan());
    assertThat(PlanReader.read(new Source("plan.json", plan)).diagnostics()).isEmpty();
  }

  @Test
  void referenceIsFilledInOnlyWhereItReachesNoRow() {
    Scenario named =
        LARGE
            .run("/builder/inline/columns/0/prompt", "Explain ${secret:IN_PROMPT}")
            .run(
                "/builder/inline/columns/1/validator_params/endpoint_url",
                "https://h?api_key=${secret:CHECKS}")
            .run("/deployments/0/server/extra_args", "['--hf-token=${secret:HUB}']")
            .run(
                "/invocation/mcp_providers/0/endpoint",
                "https://h/${secret:TOOLS}/mcp?key=${secret:TOOLS}")
            .lock(
                "/hosted_model_providers/1/extra_headers",
                "{Authorization: 'Bearer ${secret:GATEWAY}'}");
    assertThat(named.planAt("/extra_inputs/secrets"))
        .isEqualTo("[\"HUB\",\"TOOLS\",\"CHECKS\",\"GATEWAY\"]");
    assertThat(PlanReader.read(new Source("plan.json", Scenario.bytes(named.plan()))).diagnostics())
        .isEmpty();
    assertThat(LARGE.run("/submission/comment", "a ${secret:NAME}").errors())
        .containsExactly(Code.INTERPOLATION);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a=",
        "token=",
        "://a:",
        "Bearer  ",
        "hf_",
        "-----BEGIN PRIVATE KEY-----",
        "eyJ-",
        "aB",
        "--key ",
        "@"
      })
  @Timeout(60)
  void longTextCostsNoDeepRecursionOrEndlessSearch(String piece) {
    assertThat(Secrets.masked(piece.repeat(200_000 / piece.length()))).isNotEmpty();
  }
}
