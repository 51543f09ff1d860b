"""What the web application knows about each game."""
