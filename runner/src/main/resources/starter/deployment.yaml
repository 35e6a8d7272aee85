#   - model_alias: <alias>
#     model: Qwen/Qwen2.5-7B-Instruct # Or a folder.
#     server:
#       type: vllm
#       image: {name: vllm} # From `plumb image add`. Leave it out with `container_runtime: none`.
#       extra_args: [--max-model-len=8192]
<pool>#     topology:
#       tensor_parallel: auto
