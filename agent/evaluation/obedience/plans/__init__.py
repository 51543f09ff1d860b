"""Obedience to whole plans: which trials to set, and how to judge order and timing."""
