"""The error for input that cannot be accepted."""


class Refusal(Exception):
    """Its message is one line, fit to show on a page or in a terminal."""
