"""Measuring executors: win rates, obedience and the paper's tables."""
