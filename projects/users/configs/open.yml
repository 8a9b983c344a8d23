# Two small open sets and the simulated timelines, at sizes for one core.

sets:
  blogs:
    users: ../../../../shared/data/users/blogs.jsonl.gz
  ESConv:
    users: ../../../../shared/data/users/esconv.jsonl
  simulated:
    # The pools are made by the `corpus` step of the repository's own project.
    simulate: {pools: ../../../corpus, posts: 600, users: 1000}

# Three baselines, and whatever `phq9 train --method` takes.
methods:
  - post_count
  - two_weeks
  - tfidf
  - pattern_threshold
  - pattern_cnn
  - scores
  - vectors
  - plus
  - unconstrained
  - scores_monotone
  - vectors_monotone

# A user's first posts, and a post's first words.
max_posts: 100
max_words: 200
seeds: 5
folds: 3
# Over [training] in the repository's configs/users.cfg.
training: {max_epochs: 20, min_epoch_steps: 4}

prompt:
  model: google/flan-t5-base
  # Examples of each class, and test users of each class.
  shots: 4
  users: 25
  # The most tokens of an example's posts, and of a test user's.
  example_tokens: 32
  user_tokens: 128
