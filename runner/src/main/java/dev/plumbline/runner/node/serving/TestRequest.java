package dev.plumbline.runner.node.serving;

import dev.plumbline.config.Deployment;
import dev.plumbline.document.Canonical;
import dev.plumbline.document.Node;
import dev.plumbline.launch.PlannedWork;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The smallest real request that a server can answer. Without a {@code body}, it is a GET. */
record TestRequest(String path, @Nullable String body) {
  static TestRequest of(PlannedWork run, Deployment deployment) {
    Node.Mapping model = Node.Mapping.EMPTY.with("model", deployment.nameInRequests());
    Node messages =
        Node.of(
            List.of("Hello"),
            text -> Node.Mapping.EMPTY.with("role", "user").with("content", text));
    return switch (run.generationType(deployment)) {
      case "embedding" ->
          new TestRequest("/v1/embeddings", Canonical.COMPACT.text(model.with("input", "Hello")));
      case "image", "pooling" -> new TestRequest("/v1/models", null);
      default ->
          new TestRequest(
              "/v1/chat/completions",
              Canonical.COMPACT.text(
                  model.with("max_tokens", Node.of(1)).with("messages", messages)));
    };
  }
}
