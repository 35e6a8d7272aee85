package dev.plumbline.servers;

import dev.plumbline.config.Deployment;
import dev.plumbline.shape.Located;
import java.util.Optional;

/** What a model's own files say, as far as its server's arguments leave that in effect. */
public interface ServedModel {
  Located<Deployment> deployment();

  /** The model's own template, if the server uses that. Empty text if the model has none. */
  Optional<String> chatTemplate();

  /** The argument that gives another template: a path, or the template itself. */
  Optional<Located<String>> chatTemplateArgument();

  /** The JSON object of variables that the server passes to the template. */
  Optional<String> chatTemplateVariables();

  /** False only if it is sure that the server refuses a request with this modality. */
  boolean mayTake(String modality);

  /** The option, if it is given, that makes the server refuse everything but text. */
  Optional<String> textOnlyOption();

  /** Whether the server puts reasoning into a field of its own. */
  boolean separatesReasoning();

  /** The value that the model's files give to a request without this sampling parameter. */
  Optional<Double> samplingDefault(String name);

  /** The argument that makes the server ignore all those values. */
  String argumentToIgnoreDefaults();
}
