"""Live play: its pages, its socket, and the record that it leaves."""
