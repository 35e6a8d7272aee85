package dev.plumbline.launch;

/**
 * vLLM asks for its key only under {@code /v1}, and also serves the model at {@code /invocations}.
 * This plugin of vLLM asks for the key on every route but the health check. Unlike {@code
 * --middleware}, a plugin also reaches a vLLM that a command or a wrapper script starts.
 */
final class VllmKey {
  /** Holds the folder of the plugin. */
  static final String FOLDER = "PLUMB_PLUGIN_PATH";

  /** Holds the server's port. vLLM may run other HTTP servers, for its own use. */
  static final String PORT = "PLUMB_GUARDED_PORT";

  /** Shell commands that write the plugin into the folder {@code $scratch}. */
  static final String WRITE =
      """
      export PLUMB_PLUGIN_PATH="$scratch/plugin" APPTAINERENV_PLUMB_PLUGIN_PATH="$scratch/plugin"
      mkdir -p "$scratch/plugin/plumb_key-1.dist-info"
      printf 'Name: plumb_key\\nVersion: 1\\n' >"$scratch/plugin/plumb_key-1.dist-info/METADATA"
      printf '[vllm.general_plugins]\\nplumb_key = plumb_key:install\\n' >"$scratch/plugin/plumb_key-1.dist-info/entry_points.txt"
      echo 'import hmac, os
      def install():
          from fastapi import FastAPI, Response
          serve, port = FastAPI.__call__, int(os.environ["PLUMB_GUARDED_PORT"])
          wanted = b"Bearer " + os.environb[b"VLLM_API_KEY"]
          async def guarded(app, scope, receive, send):
              is_open = (scope.get("server") or (None, None))[1] != port or scope["path"] == "/health"
              if is_open or hmac.compare_digest(dict(scope["headers"]).get(b"authorization", b""), wanted):
                  return await serve(app, scope, receive, send)
              await Response(status_code=401)(scope, receive, send)
          FastAPI.__call__ = guarded' >"$scratch/plugin/plumb_key.py"
      """;

  /**
   * Shell commands that let vLLM find it. They run inside a container, whose image may set both
   * variables.
   */
  static final String ENABLE =
      "export PYTHONPATH=\"${PYTHONPATH:+$PYTHONPATH:}$PLUMB_PLUGIN_PATH\"; [ -z \"${VLLM_PLUGINS+set}\" ] || export VLLM_PLUGINS=\"${VLLM_PLUGINS:+$VLLM_PLUGINS,}plumb_key\"";

  private VllmKey() {}
}
