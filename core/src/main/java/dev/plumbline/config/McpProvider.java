package dev.plumbline.config;

import dev.plumbline.contracts.Identifier;
import dev.plumbline.contracts.VariableName;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import dev.plumbline.shape.Variant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A tool server that speaks the Model Context Protocol. */
public sealed interface McpProvider {
  Shape<McpProvider> SHAPE =
      Shapes.tagged(
          "provider_type",
          "give it a `name` and a `provider_type` of `sse`, `streamable_http` or `stdio`",
          List.of(
              Variant.of(Remote.class, Remote.SHAPE, "sse", "streamable_http"),
              Variant.of(Stdio.class, Stdio.SHAPE, "stdio")));

  Identifier name();

  /** The values that the provider takes from the environment or the plan, by key. */
  Map<String, Binding> bindings();

  /** How a remote provider is reached. */
  enum Transport {
    SSE,
    STREAMABLE_HTTP
  }

  /** A provider that is reached over HTTP. */
  record Remote(
      Transport transport, Identifier name, String endpoint, Binding.@Nullable Secret apiKey)
      implements McpProvider {
    private static final Format URL =
        Format.TEXT.describedAs("a URL", "https://tools.example.org/mcp");
    static final Shape<Remote> SHAPE = Shapes.object(Remote::declare);

    @Override
    public Map<String, Binding> bindings() {
      return apiKey == null ? Map.of() : Map.of("api_key", apiKey);
    }

    private static Remote declare(Fields<Remote> f) {
      return new Remote(
          f.key("provider_type", Shapes.choice(Transport.values()), Remote::transport)
              .doc("A server reached over HTTP.")
              .required(),
          f.key("name", Identifier.SHAPE, Remote::name)
              .doc("The name that the builder uses for it.")
              .required(),
          f.key("endpoint", URL, Remote::endpoint)
              .doc(
                  "An http(s) URL with no user or fragment. It may have a query only for a `${secret:NAME}`.")
              .required(),
          f.key("api_key", Binding.Secret.SHAPE, Remote::apiKey).doc("Its API key.").orNull());
    }
  }

  /** A provider that the client starts as a child process. */
  record Stdio(Identifier name, String command, List<String> args, Map<String, Binding> environment)
      implements McpProvider {
    static final Shape<Stdio> SHAPE = Shapes.object(Stdio::declare);

    @Override
    public Map<String, Binding> bindings() {
      return environment;
    }

    private static Stdio declare(Fields<Stdio> f) {
      f.constant("provider_type", Shapes.word("stdio"), "A program that the client starts.");
      return new Stdio(
          f.key("name", Identifier.SHAPE, Stdio::name)
              .doc("The name that the builder uses for it.")
              .required(),
          f.key("command", Format.WORD, Stdio::command)
              .doc("The program, without arguments.")
              .required(),
          f.key("args", Shapes.list(Format.TEXT), Stdio::args).doc("Its arguments.").orEmpty(),
          f.key("environment", Shapes.map(VariableName.FORMAT, Binding.SHAPE), Stdio::environment)
              .doc("Its environment variables.")
              .orEmpty());
    }
  }
}
