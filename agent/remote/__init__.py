"""Chat models behind an HTTP endpoint: the one client, and executors made from a file."""
