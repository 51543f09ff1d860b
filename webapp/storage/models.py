"""The tables. Deleting a participant or a game deletes every row that refers to it."""

from datetime import datetime
from typing import Any

from sqlalchemy import BigInteger, ForeignKey, ForeignKeyConstraint, String, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from webapp.storage.columns import Base, now, random_id
from webapp.storage.states import (
    GameKind,
    GameStatus,
    IdProblem,
    Outcome,
    Pace,
    ParticipantKind,
    Reason,
    Source,
    StudyStatus,
)


def _part_of(column: str) -> ForeignKey:
    return ForeignKey(column, ondelete="CASCADE")


class Study(Base):
    __tablename__ = "studies"

    id: Mapped[int] = mapped_column(primary_key=True)
    slug: Mapped[str] = mapped_column(unique=True)
    status: Mapped[StudyStatus] = mapped_column(default=StudyStatus.DRAFT)
    design: Mapped[dict[str, Any]]  # a webapp.study.design.Design
    # Executor name to SHA-256, filled when the study opens and its checkpoints are copied.
    checkpoints: Mapped[dict[str, Any]] = mapped_column(default=dict)
    created_at: Mapped[datetime] = mapped_column(default=now)
    opened_at: Mapped[datetime | None]
    closed_at: Mapped[datetime | None]


class DesignVersion(Base):
    """A design as it stood when someone consented to it."""

    __tablename__ = "design_versions"

    study_id: Mapped[int] = mapped_column(_part_of("studies.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)  # within the study, from 1
    design: Mapped[dict[str, Any]]


class Picture(Base):
    """Shown in a study's pages."""

    __tablename__ = "pictures"

    study_id: Mapped[int] = mapped_column(_part_of("studies.id"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    content: Mapped[bytes]


class Participant(Base):
    """Someone who has consented. Nothing is stored about anyone else."""

    __tablename__ = "participants"
    __table_args__ = (UniqueConstraint("study_id", "owner"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    study_id: Mapped[int] = mapped_column(_part_of("studies.id"))
    owner: Mapped[str]  # see webapp.web.identity
    kind: Mapped[ParticipantKind]
    condition: Mapped[str | None]  # its id in the design; None in a study without any
    order_row: Mapped[int]  # row of their condition's Williams square, from 0
    executors: Mapped[str]  # that row as executor names, joined by spaces
    step: Mapped[str] = mapped_column(String(24))  # see webapp.study.steps
    turn: Mapped[int] = mapped_column(default=0)  # steps taken; each form names the turn it answers
    erasure_code: Mapped[str] = mapped_column(unique=True)
    design_version: Mapped[int | None]  # None for a pilot whose design schema 0001 did not keep
    invitation_proof: Mapped[str | None]  # see webapp.web.identity.signed_by_browser
    id_problem: Mapped[IdProblem | None]
    lapsed: Mapped[bool] = mapped_column(default=False)  # went idle, and gave up their place
    failed_check: Mapped[bool] = mapped_column(default=False)
    failed_comprehension: Mapped[bool] = mapped_column(default=False)
    exclusion: Mapped[str | None]  # the reason, or None for someone who counts
    created_at: Mapped[datetime] = mapped_column(default=now)
    last_seen_at: Mapped[datetime] = mapped_column(default=now)
    finished_at: Mapped[datetime | None]


class Game(Base):
    """Inserted as WAITING by whoever offers the game; the live room fills in the rest."""

    __tablename__ = "games"
    __table_args__ = (UniqueConstraint("participant_id", "number"),)

    id: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    owner: Mapped[str] = mapped_column(index=True)
    world: Mapped[str] = mapped_column(String(24), default="minirts")  # see webapp.games
    kind: Mapped[GameKind]
    executor: Mapped[str]  # never sent to a participant's browser
    checkpoint: Mapped[str | None]  # the file to load, where it is not the shipped `executor`
    label: Mapped[str]  # what the player sees
    opponent: Mapped[str]
    seed: Mapped[int] = mapped_column(BigInteger)
    pace: Mapped[Pace]
    autopilot_limit: Mapped[float | None]  # largest share of time on autopilot; None for any
    read_back: Mapped[bool | None] = mapped_column(default=True)  # whether readings are shown
    reaction_seconds: Mapped[float] = mapped_column(default=0.0)  # pause after each command
    replies: Mapped[bool] = mapped_column(default=False)  # shown in a study; free play always does
    # Its study has an executor that may know words which the networks do not.
    any_words: Mapped[bool] = mapped_column(default=False)

    participant_id: Mapped[str | None] = mapped_column(_part_of("participants.id"))
    number: Mapped[int | None]  # among the participant's games, from 1
    position: Mapped[int | None]  # of the executor in the participant's order, from 1
    round: Mapped[int | None]  # among their games of this kind with this executor, from 1

    status: Mapped[GameStatus] = mapped_column(default=GameStatus.WAITING, index=True)
    outcome: Mapped[Outcome | None]
    reason: Mapped[Reason | None]
    ticks: Mapped[int] = mapped_column(default=0)
    autopilot_ticks: Mapped[int] = mapped_column(default=0)
    speed: Mapped[float | None]  # the server's --speed
    clock_ratio: Mapped[float | None]  # achieved over nominal speed, pauses left out
    decisions: Mapped[int] = mapped_column(default=0)
    late_decisions: Mapped[int] = mapped_column(default=0)
    overruns: Mapped[int] = mapped_column(default=0)  # answers later than the reaction time
    executor_failed: Mapped[bool] = mapped_column(default=False)  # which interrupted the game
    inference_ms: Mapped[float | None]  # mean over decisions
    paused_seconds: Mapped[float] = mapped_column(default=0.0)
    absences: Mapped[int] = mapped_column(default=0)  # hidden tabs and lost connections
    absent_seconds: Mapped[float] = mapped_column(default=0.0)
    long_polling: Mapped[bool] = mapped_column(default=False)  # in place of WebSocket, at any time
    rules_version: Mapped[int | None]
    checkpoint_sha256: Mapped[str | None]
    server: Mapped[str | None]  # which server holds the room

    created_at: Mapped[datetime] = mapped_column(default=now)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    expires_at: Mapped[datetime | None] = mapped_column(index=True)  # free play only


class Command(Base):
    __tablename__ = "commands"
    __table_args__ = (UniqueConstraint("game_id", "client_id"),)

    game_id: Mapped[str] = mapped_column(_part_of("games.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)  # within the game, from 1
    client_id: Mapped[str]
    tick: Mapped[int]
    text: Mapped[str | None]  # as typed; None hands over to autopilot
    source: Mapped[Source] = mapped_column(default=Source.TYPED)
    recognised: Mapped[bool | None]  # whether the executors know any of its words
    # The next two have a line for each part, and are None where there was nothing to show.
    read_back: Mapped[str | None]
    not_understood: Mapped[str | None]  # in the player's own words
    hands_over: Mapped[bool | None]  # some part of it was read as a hand-over to autopilot
    created_at: Mapped[datetime] = mapped_column(default=now)


class Vote(Base):
    """The latest vote on a command."""

    __tablename__ = "votes"
    __table_args__ = (
        ForeignKeyConstraint(
            ["game_id", "command_number"],
            ["commands.game_id", "commands.number"],
            ondelete="CASCADE",
        ),
    )

    game_id: Mapped[str] = mapped_column(primary_key=True)
    command_number: Mapped[int] = mapped_column(primary_key=True)
    client_id: Mapped[str]
    followed: Mapped[bool]
    created_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)


class Order(Base):
    __tablename__ = "orders"

    game_id: Mapped[str] = mapped_column(_part_of("games.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)  # within the game, from 1
    tick: Mapped[int]
    command_number: Mapped[int | None]  # the command in force; None on autopilot
    given: Mapped[dict[str, Any]]  # a GivenOrder
    description: Mapped[str]


class Call(Base):
    """A command as a chat model or a stateful plug-in heard it."""

    __tablename__ = "calls"

    game_id: Mapped[str] = mapped_column(_part_of("games.id"), primary_key=True)
    command_number: Mapped[int] = mapped_column(primary_key=True)
    prompt: Mapped[str | None]  # the messages, as JSON
    answer: Mapped[str | None]  # the model's whole text
    command: Mapped[str | None]  # passed on to be carried out
    say: Mapped[str | None]
    unreadable: Mapped[bool]
    failure: Mapped[str | None]
    seconds: Mapped[float]
    prompt_tokens: Mapped[int | None]
    answer_tokens: Mapped[int | None]
    created_at: Mapped[datetime]


class Reply(Base):
    """An executor's reply that the player was shown."""

    __tablename__ = "replies"

    game_id: Mapped[str] = mapped_column(_part_of("games.id"), primary_key=True)
    command_number: Mapped[int] = mapped_column(primary_key=True)
    tick: Mapped[int]
    text: Mapped[str | None]  # None: they were told that no answer came


class CallCount(Base):
    """Calls to chat models so far, in a day or a study. See webapp.play.calls."""

    __tablename__ = "call_counts"

    scope: Mapped[str] = mapped_column(primary_key=True)
    calls: Mapped[int]


class FrameChunk(Base):
    """A stretch of a replay: compressed frames in the live format."""

    __tablename__ = "frame_chunks"

    game_id: Mapped[str] = mapped_column(_part_of("games.id"), primary_key=True)
    fog: Mapped[bool] = mapped_column(primary_key=True)  # the player's view, or the whole field
    number: Mapped[int] = mapped_column(primary_key=True)
    first_tick: Mapped[int]
    last_tick: Mapped[int]
    data: Mapped[bytes]


class Rating(Base):
    __tablename__ = "ratings"

    game_id: Mapped[str] = mapped_column(_part_of("games.id"), primary_key=True)
    obedience: Mapped[int]  # 1 to 5
    note: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Ranking(Base):
    __tablename__ = "rankings"
    __table_args__ = (UniqueConstraint("participant_id", "rank"),)

    participant_id: Mapped[str] = mapped_column(_part_of("participants.id"), primary_key=True)
    executor: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str]
    position: Mapped[int]
    rank: Mapped[int]  # 1 is the most obedient
    created_at: Mapped[datetime] = mapped_column(default=now)


class PageVisit(Base):
    """One showing of a page, such as instructions or a questionnaire."""

    __tablename__ = "page_visits"

    participant_id: Mapped[str] = mapped_column(_part_of("participants.id"), primary_key=True)
    page: Mapped[str] = mapped_column(primary_key=True)  # its id in the design
    game_number: Mapped[int] = mapped_column(primary_key=True)  # of the game it is about, or 0
    attempt: Mapped[int] = mapped_column(primary_key=True)  # from 1
    step: Mapped[str]
    passed: Mapped[bool | None]  # a try at a comprehension check; False shows the page again
    shown_at: Mapped[datetime] = mapped_column(default=now)
    sent_at: Mapped[datetime | None]


class Answer(Base):
    __tablename__ = "answers"

    participant_id: Mapped[str] = mapped_column(_part_of("participants.id"), primary_key=True)
    question: Mapped[str] = mapped_column(primary_key=True)  # its id in the design
    game_number: Mapped[int] = mapped_column(primary_key=True, default=0)  # as in PageVisit
    attempt: Mapped[int] = mapped_column(primary_key=True, default=1)
    page: Mapped[str] = mapped_column(default="questions")
    place: Mapped[int | None]  # on the page as it was shown, from 1
    value: Mapped[str]  # several choices are one a line
    declined: Mapped[bool] = mapped_column(default=False)  # "prefer not to say"
    # As asked. None for a pilot's answer whose wording schema 0001 did not keep.
    wording: Mapped[str | None]
    choices: Mapped[str | None]  # the options, or a scale's ends, one a line
    created_at: Mapped[datetime] = mapped_column(default=now)


class Recruitment(Base):
    """A recruiter's ids, kept apart so that exports can leave them out. They prove nothing."""

    __tablename__ = "recruitments"

    participant_id: Mapped[str] = mapped_column(_part_of("participants.id"), primary_key=True)
    prolific_pid: Mapped[str] = mapped_column(index=True)
    prolific_study_id: Mapped[str]
    prolific_session_id: Mapped[str]


class UsedId(Base):
    """A recruiter's id that has begun a study. It outlives an erasure, until the study closes."""

    __tablename__ = "used_ids"

    study_id: Mapped[int] = mapped_column(_part_of("studies.id"), primary_key=True)
    digest: Mapped[str] = mapped_column(
        primary_key=True
    )  # see study.recruiters.recruiter.id_digest


class Invitation(Base):
    __tablename__ = "invitations"

    code: Mapped[str] = mapped_column(primary_key=True, default=random_id)
    study_id: Mapped[int] = mapped_column(_part_of("studies.id"), index=True)
    used: Mapped[bool] = mapped_column(default=False)  # by whom is not kept
    created_at: Mapped[datetime] = mapped_column(default=now)


class Admin(Base):
    __tablename__ = "admins"

    name: Mapped[str] = mapped_column(primary_key=True)
    password_hash: Mapped[str]


class Login(Base):
    """One browser in which a researcher is signed in."""

    __tablename__ = "logins"

    token_hash: Mapped[str] = mapped_column(primary_key=True)  # of the token in its cookie
    admin: Mapped[str] = mapped_column(_part_of("admins.name"))
    unsent: Mapped[dict[str, Any] | None]  # see webapp.web.unsent_forms
    created_at: Mapped[datetime] = mapped_column(default=now)


class Server(Base):
    """A running server that shares this database. See webapp.play.cluster.roster."""

    __tablename__ = "servers"

    name: Mapped[str] = mapped_column(primary_key=True)  # as in games.server
    beat: Mapped[int] = mapped_column(BigInteger)  # heartbeat: changes while the server runs
    rooms: Mapped[dict[str, Any]]  # how its running games are doing, by id


class AuditEntry(Base):
    """An export, exclusion, erasure or change of status. It outlives the rows it names."""

    __tablename__ = "audit_entries"

    id: Mapped[int] = mapped_column(primary_key=True)
    actor: Mapped[str]  # an admin's name, "participant" or "command line"
    action: Mapped[str]
    study: Mapped[str | None]  # its slug
    detail: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
