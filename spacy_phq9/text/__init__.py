"""Sentences and normalised words, from plain strings and whatever the tokenizer."""
