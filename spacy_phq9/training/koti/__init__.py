"""Prompt-based fine-tuning of a KOTI task, and its measurement."""

from .evaluation import NoteMetrics, evaluate_notes
from .runs import Training, train_notes

__all__ = ["NoteMetrics", "Training", "evaluate_notes", "train_notes"]
