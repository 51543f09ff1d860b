"""The researcher's dashboard."""
