package dev.plumbline.runner.node.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.pace.ServerLoad;
import org.junit.jupiter.api.Test;

class MetricsTest {
  @Test
  void ranksAreAddedUpAndSimilarNamesAreNot() {
    String page =
        """
        # HELP vllm:num_requests_waiting Number of requests waiting to be processed.
        vllm:num_requests_running{engine="0",model_name="a} 7 b"} 10.0
        vllm:num_requests_running{engine="1",model_name="a} 7 b"} 20.0
        vllm:num_requests_waiting{engine="0"} 3.0
        vllm:num_requests_waiting_by_reason{engine="0",reason="capacity"} 3.0
        vllm:kv_cache_usage_perc{engine="0"} 0.25
        vllm:kv_cache_usage_perc{engine="1"} 0.75
        vllm:num_preemptions_total{engine="0"} 1.2e+06
        vllm:generation_tokens_total{engine="0"} NaN
        """;
    assertThat(Metrics.read(page)).contains(new Metrics(new ServerLoad(30, 3, 0.5, 1_200_000), 0));
  }

  @Test
  void pageWithoutAQueueIsOfNoUse() {
    assertThat(
            Metrics.read("llamacpp:requests_processing 4\nllamacpp:requests_deferred 2\n")
                .map(Metrics::load))
        .contains(new ServerLoad(4, 2, 0, 0));
    assertThat(Metrics.read("process_open_fds 4\n")).isEmpty();
  }
}
