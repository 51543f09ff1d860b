"""Game workers: the processes that run rooms, and the web process's side of them."""
