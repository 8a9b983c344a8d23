"""Prompt-based fine-tuning of a KOTI task, and its measurement."""

from .runs import Training, train_notes

__all__ = ["Training", "train_notes"]
