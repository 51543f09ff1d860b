"""Several servers on one database: which of them live, and reaching a game on another."""
