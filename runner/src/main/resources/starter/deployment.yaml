#   - model_alias: <alias>
#     model: Qwen/Qwen2.5-<size>-Instruct # An example: name your own Hub model or folder.
#     server:
#       type: vllm
#       image: {name: vllm} # From `plumb image add`. Leave it out with `container_runtime: none`.
#       extra_args: [--max-model-len=8192]
<pool>#     topology:
#       tensor_parallel: auto
