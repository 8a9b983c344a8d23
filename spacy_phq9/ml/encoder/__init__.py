"""The frozen encoder: sentences in, token vectors out, from either of two runtimes."""
