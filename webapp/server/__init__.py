"""Starting the server and running its processes."""
