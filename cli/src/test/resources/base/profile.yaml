schema_version: 1
default_cluster: main
clusters:
  main:
    schema_version: 1
    host_patterns: ["login*"]
    workspace_root: /scratch/plumb
    gpus_per_node: 8
    scheduler:
      account: research
      partition: gpu
    container_mounts:
      - source: /store/models
        target: /models
        read_only: true
