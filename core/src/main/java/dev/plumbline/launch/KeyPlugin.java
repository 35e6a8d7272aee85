package dev.plumbline.launch;

/**
 * vLLM asks for its key only under {@code /v1}, and also serves the model at {@code /invocations}.
 * This plugin of vLLM asks for the key on every route but the health check. Unlike {@code
 * --middleware}, a plugin also reaches a vLLM that a command or a wrapper script starts. So the
 * {@link Supervisor} writes it for every type of server.
 *
 * <p>The plugin also keeps the key out of the hash that names vLLM's compile cache. vLLM 0.26 puts
 * it there, and each attempt has a new key, so a restored cache would never be used.
 */
final class KeyPlugin {
  /** Holds the folder of the plugin. */
  static final String FOLDER = "PLUMB_PLUGIN_PATH";

  /** Holds the server's port. vLLM may run other HTTP servers, for its own use. */
  static final String PORT = "PLUMB_GUARDED_PORT";

  /**
   * Shell commands that let vLLM find it. They run again inside a container, whose image may set
   * both variables.
   */
  static final String ENABLE =
      "export PYTHONPATH=\"${PYTHONPATH:+$PYTHONPATH:}$PLUMB_PLUGIN_PATH\"; [ -z \"${VLLM_PLUGINS+set}\" ] || export VLLM_PLUGINS=\"${VLLM_PLUGINS:+$VLLM_PLUGINS,}plumb_key\"";

  private KeyPlugin() {}
}
