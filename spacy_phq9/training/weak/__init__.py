"""Training examples from unlabelled text, by patterns and heuristics (Nguyen et al. 2022)."""
