package dev.plumbline.runner.node.endpoint;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plumbline.pace.CacheCounts;
import dev.plumbline.pace.ServerLoad;
import java.util.List;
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
    assertThat(Metrics.read(page))
        .contains(new Metrics(new ServerLoad(30, 3, 0.5, new CacheCounts(1_200_000, 0, 0, 0)), 0));
  }

  @Test
  void pageWithoutAQueueIsOfNoUse() {
    assertThat(
            Metrics.read("llamacpp:requests_processing 4\nllamacpp:requests_deferred 2\n")
                .map(Metrics::load))
        .contains(new ServerLoad(4, 2, 0, CacheCounts.NONE));
    assertThat(Metrics.read("process_open_fds 4\n")).isEmpty();
  }

  @Test
  void sglangHasOtherNamesForTheSameFigures() {
    String page =
        """
        sglang:num_running_reqs{model_name="m",tp_rank="0"} 162.0
        sglang:num_queue_reqs{model_name="m",tp_rank="0"} 26.0
        sglang:token_usage{model_name="m",tp_rank="0"} 0.28
        sglang:num_retracted_reqs{model_name="m",tp_rank="0"} 1.0
        sglang:num_retracted_requests_total{model_name="m"} 7.0
        sglang:prompt_tokens_total{model_name="m"} 8.128902e+06
        sglang:cached_tokens_total{cache_source="device",model_name="m"} 600.0
        sglang:cached_tokens_total{cache_source="host",model_name="m"} 40.0
        sglang:generation_tokens_total{model_name="m"} 500.0
        """;
    assertThat(Metrics.read(page))
        .contains(
            new Metrics(new ServerLoad(162, 26, 0.28, new CacheCounts(7, 8_128_902, 640, 0)), 0));
  }

  @Test
  void countsAddUpOverRestartsAndLeaveOutWhatAnExternalServerDidBefore() {
    Backend own = new Backend("127.0.0.1", 1);
    Backend external = Backend.external("http://127.0.0.1:1/v1");
    for (int preemptions : List.of(100, 103, 2)) {
      for (Backend backend : List.of(own, external)) {
        backend.read("vllm:num_requests_waiting 0\nvllm:num_preemptions_total " + preemptions);
      }
    }
    assertThat(own.counts().preemptions()).isEqualTo(105);
    assertThat(external.counts().preemptions()).isEqualTo(5);
  }
}
