schema_version: 1
default_cluster: main
clusters:
  main:
    schema_version: 1
    host_patterns: ["login*"]
    workspace_root: /scratch/plumb
    gpus_per_node: 8
    gpu_type: h100
    gpu_memory: 80G
    python: /opt/venv/bin/python
    container_runtime: apptainer
    scheduler:
      account: research
      partition: gpu
      qos: normal
      constraint: a100|h100
      extra_gres: ["tmpspace:10G"]
      mem_per_gpu: 60G
      bin_path: /usr/bin
    image_build: {partition: cpu, cpus_per_task: 4, memory: 16G, time_limit: "1:00:00"}
    container_mounts:
      - {source: /project/models, target: /models, read_only: true}
  lab:
    schema_version: 1
    workspace_root: /lab
    gpus_per_node: auto
