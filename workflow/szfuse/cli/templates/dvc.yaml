# Snakemake owns the DAG and rebuilds only what changed, so every output persists.
stages:
  study:
    foreach: ${run}
    do:
      cmd: szfuse run ${item} --prune
      always_changed: true  # DVC cannot see the installed code, so szfuse decides
      deps: ["data/raw/${item}"]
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
      metrics:
        - results/${item}/metrics.json: {persist: true, cache: false}
      plots:
        - results/${item}/plots/roc.csv:
            {persist: true, cache: false, template: curves, x: false_positive_rate, y: true_positive_rate}
        - results/${item}/plots/precision_recall.csv:
            {persist: true, cache: false, template: curves, x: recall, y: precision}
        - results/${item}/plots/calibration.csv:
            {persist: true, cache: false, template: curves, x: predicted, y: observed}
