"""MiniRTS in the web application: its spec, its tutorial and its words for a result."""
