"""The closed sets of values in the database. Their strings are the ones in exported files."""

from enum import StrEnum, auto


class StudyStatus(StrEnum):
    DRAFT = auto()
    PILOT = auto()
    OPEN = auto()
    CLOSED = auto()


class ParticipantKind(StrEnum):
    """Only HUMAN counts towards the balance of orders and the results."""

    HUMAN = auto()
    PILOT = auto()
    BOT = auto()
    PREVIEW = auto()


class IdProblem(StrEnum):
    """What is wrong with a Prolific id that schema 0001 let in. It excludes nobody."""

    REPEATED = auto()  # an earlier record of the study has the same id
    PLACEHOLDER = auto()  # Prolific never filled it in


class GameKind(StrEnum):
    FREE = auto()
    TUTORIAL = auto()
    PRACTICE = auto()
    SCORED = auto()
    DEMONSTRATION = auto()  # the person is the executor, under the scripted commander


class GameStatus(StrEnum):
    WAITING = auto()
    RUNNING = auto()
    FINISHED = auto()
    INTERRUPTED = auto()  # cut short by the server: it has no outcome and is never scored


class Outcome(StrEnum):
    WIN = auto()
    LOSS = auto()
    DRAW = auto()


class Reason(StrEnum):
    """Why a game finished."""

    HALL = auto()
    ARMY = auto()
    TIME = auto()
    RESIGNED = auto()
    ABANDONED = auto()
    COMPLETED = auto()  # the tutorial's last step was done
    PICKUP = auto()  # BabyAI: an object was picked up, the right one or not
    LOOP = auto()  # BabyAI: the robot stood still, or came back to a pose


class Pace(StrEnum):
    REALTIME = auto()
    TYPING = auto()  # paused while the player types
    STEP = auto()  # waits at every decision


class Source(StrEnum):
    TYPED = auto()
    PASTED = auto()  # in whole or in part
    PICKED = auto()
    SCRIPTED = auto()  # the scripted commander's, in a demonstration
