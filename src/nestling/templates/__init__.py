"""Sentence templates: their grammar, and drawing trees from it."""
