# `szfuse run --slurm`, or `snakemake --workflow-profile profiles/slurm`. See docs/clusters.md.
executor: slurm
jobs: 50
latency-wait: 60
# The default, sacct, would wait for ever on a cluster that keeps no accounts.
slurm-status-command: squeue

default-resources:
  mem_mb: 4000
  runtime: 60
  # slurm_account: my_account
  # slurm_partition: my_partition

set-resources:
  recordings: {mem_mb: 4000, runtime: 240}
  fit: {mem_mb: 4000, runtime: 240}
  sentiment: {mem_mb: 4000, runtime: 240}
  train:
    mem_mb: 8000
    runtime: 720
    # gpu: 1

# The cores of a network with `preset: paper`. Every other job has one.
max-threads: 8

# As in the default profile.
nolock: true
ignore-incomplete: true
drop-metadata: true
rerun-triggers: [mtime]
scheduler: greedy
