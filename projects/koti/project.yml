title: "Keyword-optimized template insertion"
description: "The comparison of Alleva et al. (2023), on any labelled notes. See docs/koti-results.md."

vars:
  # A file of labelled notes, or a folder with a file named for each task, as in smoking.jsonl,
  # or a folder of n2c2 2008's records and judgments.
  notes: "written"
  # Spaces divide the values of these six, and every combination is run.
  tasks: "smoking depression osteoarthritis pvd"
  # The paper's are "UFNLP/gatortron-base emilyalsentzer/Bio_ClinicalBERT".
  encoders: "distilbert/distilbert-base-uncased"
  # There is also "chunks".
  insertions: "windows koti sti-k sti-s"
  # There is also "read".
  no_keyword: "silent"
  # Notes in all; 4c is 4 times the number of classes. The paper's are "0 1c 4c 10c 50 100".
  shots: "0 1c 4c"
  samplings: "balanced random"
  # The paper has 10 runs, 10 trials of search and 512 tokens.
  runs: 2
  search: 0
  max_tokens: 64
  # Further options of compare.py, such as "--epochs 3" or "--layers 2".
  options: ""
  device: "cpu"

directories: ["metrics"]

workflows:
  all: [compare, report]

commands:
  - name: compare
    help: "Cross-validate each setting. It skips the runs that are done, so it can be stopped."
    script:
      - "python scripts/compare.py '${vars.notes}' metrics/runs.jsonl --tasks '${vars.tasks}' --encoders '${vars.encoders}' --insertions '${vars.insertions}' --no-keyword '${vars.no_keyword}' --shots '${vars.shots}' --samplings '${vars.samplings}' --runs ${vars.runs} --search ${vars.search} --max-tokens ${vars.max_tokens} --device ${vars.device} ${vars.options}"
    deps: ["${vars.notes}"]
    outputs: [metrics/runs.jsonl]
    no_skip: true

  - name: report
    help: "Write the table of precision, recall and F1, and draw the learning curves."
    script:
      - "python scripts/report.py metrics/runs.jsonl metrics"
    deps: [metrics/runs.jsonl]
    outputs: [metrics/table.md, metrics/curves.png]
