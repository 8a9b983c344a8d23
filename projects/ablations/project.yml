title: "Weakly supervised symptom classifiers"
description: "Tables 4 and 5 and Figure 3 of Nguyen et al. (2022). See docs/symptom-results.md."

vars:
  # The default data is made by the `assets` and `corpus` steps of the repository's own project.
  # Unlabelled posts, as a file or a folder: from mental-health forums, and from any others.
  support: "../../corpus/support-train.jsonl"
  general: "../../corpus/personal-train.jsonl"
  # Positive or neutral texts: GoEmotions' folder, or a file that is read as the posts are.
  positive: "../../assets/goemotions"
  # Labelled texts, which are only scored. Spaces divide the sets. FILE@NAME takes one `split`.
  tests: "../../corpus/tune.jsonl@reddit"
  # The paper's are "post", "google-bert/bert-base-uncased", "float32" and 0.9, and it has no cap.
  unit: "sentence"
  encoder: "sentence-transformers/all-MiniLM-L6-v2"
  precision: "int8"
  positive_weight: 0.5
  cap: 200
  epochs: 10
  sentiment_model: "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
  # Where the encoder and the sentiment model run: "cpu" or "cuda".
  device: "cpu"
  # These are the paper's.
  runs: 5
  l2: "0.1 0.01 0.001"
  learn_rate: 0.01
  batch_size: 64
  patience: 5

directories: ["corpus", "training", "metrics"]

workflows:
  all: [tests, label, encode, search, halves, ablate, report]

commands:
  - name: tests
    help: "Gather the test sets."
    script:
      - "python scripts/gather_tests.py ${vars.tests}"
    no_skip: true
    outputs: [corpus/tests.jsonl]

  - name: label
    help: "Label the posts by the whole recipe, and by the recipe less each of its parts."
    script:
      - "python scripts/label.py '${vars.support}' '${vars.general}' '${vars.positive}' --unit ${vars.unit} --cap ${vars.cap} --sentiment-model '${vars.sentiment_model}' --device ${vars.device}"
    # spaCy would join neighbouring variables into one path.
    deps: ["${vars.support}", corpus/tests.jsonl, "${vars.general}", ../../patterns, "${vars.positive}"]
    outputs: [corpus/weak]

  - name: encode
    help: "Run the frozen encoder once over every text."
    script:
      - "python scripts/encode.py '${vars.encoder}' --precision ${vars.precision} --device ${vars.device}"
    deps: [corpus/tests.jsonl, corpus/weak]
    outputs: [corpus/vectors.json]

  - name: search
    help: "Train each head with each L2 weight, and choose on the tuning split (Table 4)."
    script:
      - "python scripts/fit.py search ${vars.l2} --runs ${vars.runs} --epochs ${vars.epochs} --patience ${vars.patience} --batch-size ${vars.batch_size} --learn-rate ${vars.learn_rate} --positive-weight ${vars.positive_weight}"
    deps: [corpus/tests.jsonl, corpus/weak, corpus/vectors.json]
    outputs: [training/search.json, training/whole.npy]

  - name: halves
    help: "Train on one half of the patterns, and test on the other (Table 5)."
    script:
      - "python scripts/fit.py halves"
    deps: [corpus/weak, corpus/vectors.json, training/search.json]
    outputs: [training/halves.json]

  - name: ablate
    help: "Train without each data source, filter and heuristic (Figure 3)."
    script:
      - "python scripts/fit.py ablate"
    deps: [corpus/tests.jsonl, corpus/weak, corpus/vectors.json, training/search.json]
    outputs: [training/ablations.npz]

  - name: report
    help: "Write the tables and draw the figure."
    script:
      - "python scripts/report.py"
    deps: [corpus/tests.jsonl, training]
    outputs: [metrics/symptoms.md, metrics/halves.md, metrics/ablations.md, metrics/ablations.png]
