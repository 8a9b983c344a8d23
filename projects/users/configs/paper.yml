# The paper's experiment. Copy this file, and point it at your copies of the corpora.
# Paths are relative to this file. configs/open.yml shows the other settings.

# A set has `train`, `test` and perhaps `dev`, or else `users`, which are cross-validated. Each of
# those is a file, a folder, a list of them, or the arguments of spacy_phq9.corpus.source.Source.
sets:
  RSDD:
    train: data/rsdd/training.gz
    dev: data/rsdd/validation.gz
    test: data/rsdd/testing.gz
  eRisk:
    users:
      paths: data/erisk/subjects
      labels: data/erisk/risk-golden-truth.txt
      skip_bad: true
  TRT:
    users: data/trt/users.jsonl.gz

training: {class_weights: [0.1, 0.9]}

prompt:
  model: google/flan-t5-base
