schema_version: 1
images:
  - schema_version: 1
    name: vllm
    path: $DIR/vllm.sqsh
    sqsh_sha256: 74b9d971d131bda3749da298798a8ae68c7b803f8cc99e87455853349724dac4
    inspection:
      schema_version: 1
      inspector_version: inspector-1
      sqsh_sha256: 74b9d971d131bda3749da298798a8ae68c7b803f8cc99e87455853349724dac4
      inspection: {kind: serving, server_type: vllm, runtime_version: 0.19.0, executable_path: /usr/bin/vllm}
