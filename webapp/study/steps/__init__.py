"""One object for each kind of step. A new kind is a module here, listed in `registry`."""
