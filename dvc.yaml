# Snakemake owns the DAG and rebuilds only what changed, so every output persists.
stages:
  simulate:
    foreach: [demo, demo_relapse]
    do:
      cmd: szfuse simulate ${item}
      deps: [workflow/szfuse/datasets]
      params: ["studies.${item}"]
      outs:
        - data/raw/${item}: {persist: true}

  study:
    foreach: ${run}
    do:
      cmd: szfuse run ${item} --prune
      deps:
        - data/raw/${item}
        - workflow
        - scripts
        - Snakefile
        - pyproject.toml
      params: ["studies.${item}"]
      outs:
        - results/${item}/features: {persist: true}
        - results/${item}/tensors: {persist: true}
        - results/${item}/checkpoints: {persist: true}
        - results/${item}/stages: {persist: true}
        - results/${item}/models: {persist: true}
        - results/${item}/figures: {persist: true}
        - results/${item}/predictions.parquet: {persist: true}
        - results/${item}/report.html: {persist: true}
        - results/${item}/quality.html: {persist: true}
        - results/${item}/tables: {persist: true, cache: false}
        - results/${item}/plots: {persist: true, cache: false}
      metrics:
        - results/${item}/metrics.json: {persist: true, cache: false}

metrics:
  - results/msu/metrics.json
  - results/mlsp/metrics.json
