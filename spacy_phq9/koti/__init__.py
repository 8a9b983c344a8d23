"""Classify clinical notes from their keyword sentences."""
