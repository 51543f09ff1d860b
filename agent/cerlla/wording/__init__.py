"""What people might type, with the objects that each instruction asks for. All model-written.

This is the game's side of training. The parser and the baseline are given only the sentences, and
the rewards of the rooms dealt for them.
"""
