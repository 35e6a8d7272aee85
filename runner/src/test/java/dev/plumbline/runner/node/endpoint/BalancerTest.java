package dev.plumbline.runner.node.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.config.Backpressure;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BalancerTest {
  private final List<Backend> backends =
      IntStream.range(0, 4).mapToObj(port -> new Backend("127.0.0.1", 1 + port)).toList();
  private final Balancer balancer = new Balancer(backends, new Backpressure(128, 1));
  private final Random chance = new Random(1);
  private final String instruction = text(2000);

  @Test
  void requestGoesToTheServerThatHasItsDocumentAndDocumentsAreSpread() {
    Map<String, Backend> first = new LinkedHashMap<>();
    for (int document = 0; document < 200; document++) {
      String prompt = instruction + text(8000);
      first.put(prompt, take(prompt + "Ask a question."));
    }
    assertThat(backends).allSatisfy(backend -> assertThat(backend.open.get()).isBetween(48, 52));
    long repeated = repeatedTokens();
    first.forEach((prompt, backend) -> {
      backend.open.decrementAndGet();
      assertThat(take(prompt + text(500) + "Answer it.")).isSameAs(backend);
    });
    assertThat((repeatedTokens() - repeated) / 200)
        .as("the document without the instruction")
        .isBetween(1500L, 2100L);
  }

  @Test
  void serverThatIsFarBusierOrOutOfServiceLosesItsDocument() {
    String document = text(8000);
    Backend first = take(document);
    first.open.set(4);
    assertThat(take(document)).isSameAs(first);
    Backend second = take(document);
    assertThat(second).isNotSameAs(first);
    second.isInService = false;
    assertThat(take(document)).isNotIn(first, second);
  }

  @Test
  void serverWithLongerRequestsGetsFewerOnlyWhenTheCachesAreNearlyFull() {
    assertThat(nextWithCaches(0.2, 0.1)).isSameAs(backends.getFirst());
    assertThat(nextWithCaches(0.98, 0.8)).isNotSameAs(backends.getFirst());
  }

  private Backend nextWithCaches(double ofFirst, double ofOthers) {
    for (Backend backend : backends) {
      boolean isFirst = backend.equals(backends.getFirst());
      backend.open.set(isFirst ? 90 : 100);
      backend.read(
          "vllm:num_requests_waiting 0\nvllm:num_requests_running %d\nvllm:kv_cache_usage_perc %s"
              .formatted(backend.open.get(), isFirst ? ofFirst : ofOthers));
    }
    return take("");
  }

  private Backend take(String body) {
    return balancer.take(Prefixes.startsOf(body.getBytes(UTF_8)), List.of());
  }

  private long repeatedTokens() {
    return backends.stream().mapToLong(backend -> backend.counts().repeatedTokens()).sum();
  }

  private String text(int letters) {
    return chance
        .ints(letters, 'a', 'z')
        .mapToObj(Character::toString)
        .collect(Collectors.joining());
  }
}
