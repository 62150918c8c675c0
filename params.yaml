# The studies that `snakemake`, `dvc repro` and `szfuse run` build. docs/settings.md has every key.
run: [demo, demo_relapse]

studies:
  # Simulated people with EEG, speech and MRI tables, and one compact network of each paper.
  demo:
    simulate: {people: 48}
    participants: {file: participants.tsv, id: participant_id}
    target: {column: group, positive: schizophrenia}
    site: site
    covariates: [age, sex, education]
    eeg: {files: "eeg/{id}.edf"}
    speech: {files: "speech/{id}_{task}.wav"}
    tables:
      fnc: {file: fnc.csv, connectivity: true}
      sbm: {file: sbm.csv}
    evaluation: {folds: 4}
    models:
      auto: {}
      band_power: {}
      riemann: {}
      fusion_vit: {}
      cnn_transformer: {}
      acoustic: {}
      resnet18_ase_mfcc: {pretrained: false, stages: 2, epochs: 6, task_weights: equal}
      msrnn: {}

  # Simulated patients, visits and relapses, with a known hazard.
  demo_relapse:
    simulate: {people: 150, effect: 1.2}
    participants: {file: participants.csv, id: id}
    target: {relapses: relapses.csv, within_days: 90, followed_until: last_seen}
    site: site
    covariates: [age, sex]
    visits: {file: visits.csv}
    journals: {file: journals.csv, sentiment: sentiment}
    evaluation: {q_table: {action: contact}}
    models:
      relapse_fusion: {}
      logistic: {}
      rule_table: {example: relapse}

  # Public data. First run `szfuse fetch msu`, then `szfuse run msu` or add it to `run`.
  msu:
    participants: {file: participants.tsv, id: participant_id, family: family}
    target: {column: group, positive: schizophrenia}
    eeg: {files: "eeg/{id}.edf"}
    evaluation: {folds: 5, repeats: 10, window_split: true}
    models:
      auto: {}
      band_power: {}
      riemann: {}
      vit_spectrogram: {}
      vit_scalogram: {}
      vit_concat: {}
      fusion_vit: {}
      cnn: {}
      transformer: {}
      cnn_transformer: {}
      densenet: {}

  repod:
    participants: {file: participants.tsv, id: participant_id}
    target: {column: group, positive: schizophrenia}
    eeg: {files: "eeg/{id}.edf"}
    evaluation: {folds: 5, repeats: 3, window_split: true}
    models:
      auto: {}
      band_power: {}
      riemann: {}
      fusion_vit: {}

  # Needs your own Kaggle download: `szfuse fetch mlsp --from <zip or folder>`.
  mlsp:
    participants: {file: train_labels.csv, id: Id}
    target: {column: Class, positive: 1}
    tables:
      fnc: {file: train_FNC.csv, connectivity: true, mapping: rs_fmri_fnc_mapping.csv}
      sbm: {file: train_SBM.csv}
    evaluation: {folds: 5, repeats: 10, holdout_seeds: 100}
    models:
      auto: {}
      msrnn: {}
      logistic: {}
      svm: {}
      knn: {}
      random_forest: {}
      mlp: {}
      gradient_boosting: {}
