title: "User-level experiments"
description: "Tables 2, 6 and 7 and Figure 2 of Nguyen et al. (2022). See docs/user-results.md."

vars:
  # The data sets, the methods and the sizes. Copy configs/paper.yml for your own.
  experiment: "configs/open.yml"
  model: "en_phq9"
  # "cpu" or "cuda".
  device: "cpu"
  workers: 1
  # The features of posts, which later runs share. It holds no text.
  cache: "cache"

directories: ["training", "metrics"]

workflows:
  all: [predict, prompt, report]

# No step is skipped, since the data lies outside the project. Each keeps what is still current.
commands:
  - name: predict
    help: "Compute every post's features once, then train each method on each set and test it on all."
    script:
      - "python scripts/predict.py '${vars.experiment}' '${vars.model}' '${vars.cache}' --device ${vars.device} --workers ${vars.workers}"
    no_skip: true
    outputs: [training/labels.npz]

  - name: prompt
    help: "Prompt a language model with examples from each set, and test it on the others."
    script:
      - "python scripts/few_shot.py '${vars.experiment}' --device ${vars.device}"
    no_skip: true

  - name: report
    help: "Write the tables and draw the figures."
    script:
      - "python scripts/write_results.py '${vars.experiment}'"
    no_skip: true
    outputs: [metrics/transfer.md, metrics/wins.md, metrics/wins.png, metrics/symptoms.md, metrics/symptoms.png]
