"""What `/metrics` tells Prometheus. No label names a person, an address or an executor."""

from prometheus_client import Counter, Gauge, Histogram

GAMES_RUNNING = Gauge("grounded_games_running", "Games that hold a room.")
GAMES_QUEUED = Gauge("grounded_games_queued", "Games that wait for a room.")
CAPACITY = Gauge("grounded_capacity", "The most games that run at once.")
SOCKETS = Gauge("grounded_sockets", "Open sockets.")
SLOWEST_CLOCK = Gauge(
    "grounded_slowest_clock_ratio", "Achieved over nominal speed of the slowest running game."
)
STORAGE_TROUBLED = Gauge("grounded_storage_troubled", "1 while games wait for the database.")
GAMES_ENDED = Counter("grounded_games_ended", "Games that ended here.", ["status"])
LATE_DECISIONS = Counter("grounded_late_decisions", "Decisions missed, counted as games end.")
REFUSALS = Counter("grounded_refusals", "Socket messages refused.", ["code"])
COMMIT_SECONDS = Histogram("grounded_commit_seconds", "Time to commit a batch of live writes.")
REQUESTS = Counter("grounded_requests", "Requests answered.", ["endpoint", "status"])
REQUEST_SECONDS = Histogram("grounded_request_seconds", "Time to begin an answer.", ["endpoint"])
