acoustic: {}
resnet18: &toy
  pretrained: false
  stages: 1
  epochs: 2
  learning_rate: 0.01
  log_mel: {window_seconds: 1, step_seconds: 1, bands: 16}
resnet18_ase: *toy
resnet18_mfcc: {<<: *toy, mfccs: 16}
resnet18_ase_mfcc: {<<: *toy, mfccs: 16}
