relapse_fusion:
  epochs: 2
  min_batches: 2
  max_windows: 2
  encoder: {bands: 4, filters: 4, width: 8, layers: 1, hidden: 8}
rule_table: {}
