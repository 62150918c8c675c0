vit_spectrogram: &toy
  epochs: 2
  final_epochs: 1
  windows_per_epoch: 4
  learning_rate: 0.005
  smote: true
vit_scalogram: *toy
vit_concat: *toy
fusion_vit: *toy
cnn: &signal
  <<: *toy
  encoder: {bands: 6, filters: 6}
transformer: *signal
cnn_transformer: *signal
densenet: *signal
