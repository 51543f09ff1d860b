"""From typed text to an expression, or to the words that cannot be read."""
