"""Find the nine PHQ-9 depression symptoms in text, and score people from their posts."""
