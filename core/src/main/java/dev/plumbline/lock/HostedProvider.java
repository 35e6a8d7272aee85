package dev.plumbline.lock;

import dev.plumbline.contracts.VariableName;
import dev.plumbline.document.Node;
import dev.plumbline.shape.Fields;
import dev.plumbline.shape.Format;
import dev.plumbline.shape.Shape;
import dev.plumbline.shape.Shapes;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A service that serves models outside the job. */
public record HostedProvider(
    String name,
    String endpoint,
    String providerType,
    @Nullable VariableName apiKey,
    Node.@Nullable Mapping extraBody,
    @Nullable Map<String, String> extraHeaders) {

  private static final Format HEADER =
      Format.of("the name of an HTTP header", "X-Team").matching("[!#$%&'*+.^_`|~0-9A-Za-z-]+");
  public static final Shape<HostedProvider> SHAPE = Shapes.object(HostedProvider::declare);

  private static HostedProvider declare(Fields<HostedProvider> f) {
    return new HostedProvider(
        f.key("name", Format.TEXT, HostedProvider::name)
            .doc("As the builder's `provider` names it.")
            .required(),
        f.key("endpoint", Format.TEXT, HostedProvider::endpoint)
            .doc("An http(s) URL with no user, query or fragment.")
            .required(),
        f.key("provider_type", Format.TEXT, HostedProvider::providerType)
            .doc("The type of API that it offers.")
            .orElse("openai"),
        f.key("api_key", VariableName.SHAPE, HostedProvider::apiKey)
            .doc("The variable that holds its key.")
            .orOmit(),
        f.key("extra_body", Shapes.ANY_OBJECT, HostedProvider::extraBody)
            .doc("Added to each request.")
            .orOmit(),
        f.key("extra_headers", Shapes.map(HEADER, Format.TEXT), HostedProvider::extraHeaders)
            .doc("Sent with each request.")
            .orOmit());
  }
}
