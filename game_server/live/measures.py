"""How well a game was served, and how its time was spent."""

from dataclasses import dataclass


@dataclass
class Measures:
    """Running totals. Only the room writes them."""

    played_ticks: float = 0.0
    nominal_ticks: float = 0.0  # what a perfect clock would have played in the time it ran
    autopilot_ticks: int = 0
    answers: int = 0
    answer_seconds: float = 0.0
    missed: int = 0  # decisions that never came, or for which the executor raised
    late_decisions: int = 0  # those, and the ones that the game had to wait for
    overruns: int = 0  # commands whose answer took longer than the reaction time
    paused_seconds: float = 0.0  # standing still with the player present
    absences: int = 0  # hidden tabs and lost connections
    absent_seconds: float = 0.0

    @property
    def decisions(self) -> int:
        return self.answers + self.missed

    @property
    def clock_ratio(self) -> float | None:
        """Achieved over nominal speed."""
        return self.played_ticks / self.nominal_ticks if self.nominal_ticks else None

    @property
    def inference_ms(self) -> float | None:
        """Mean time from an observation to its order taking effect."""
        return 1000 * self.answer_seconds / self.answers if self.answers else None
