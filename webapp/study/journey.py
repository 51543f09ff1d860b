"""One participant's way through a study. The step follows from the rows saved so far."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from webapp.core.settings import Settings
from webapp.storage.columns import now
from webapp.storage.models import Answer, Game, Participant, Ranking, Rating, Study
from webapp.storage.states import GameKind, GameStatus, Step
from webapp.study.checkpoints import checkpoint_file
from webapp.study.counterbalancing import label_at
from webapp.study.enrolment import PREVIEW_PREFIX
from webapp.study.exclusions import apply_rules
from webapp.study.places import count_finisher
from webapp.study.schedule import Slot, minutes_for, scenario, slots
from webapp.study.versions import design_for

GAME_STEPS = (Step.TUTORIAL, Step.PRACTICE, Step.SCORED, Step.DEMONSTRATION)


def slot_of(game: Game) -> Slot:
    return Slot(game.kind, game.position, game.round)


class Journey:
    """Lives within one write transaction, in which the participant's row is locked."""

    def __init__(
        self, session: Session, settings: Settings, study: Study, participant: Participant
    ) -> None:
        self.session, self.settings = session, settings
        self.study, self.participant = study, participant
        self.design = design_for(session, study, participant)
        self.order = participant.executors.split()
        self.games = list(
            session.scalars(
                select(Game).where(Game.participant_id == participant.id).order_by(Game.number)
            )
        )

    @property
    def client_id(self) -> str:
        """Carried by the current step's form. A form with any other is a retry or an old tab's."""
        return f"{self.participant.id}.{self.participant.turn}"

    @property
    def played(self) -> set[Slot]:
        return {slot_of(game) for game in self.games if game.status == GameStatus.FINISHED}

    @property
    def minutes_left(self) -> float:
        if self.participant.finished_at:
            return 0
        return minutes_for(self.design, self.played, self._has(Ranking))

    def advance(self) -> None:
        """Move to the step that is due, offering its game if it has none yet."""
        due = self._due()
        if isinstance(due, Slot):
            self.offer(due)
        game = self.games[-1]
        if game.status == GameStatus.WAITING and game.position:
            # Set at each visit, since the data folder may have been moved or restored elsewhere.
            game.checkpoint = str(checkpoint_file(self.settings, self.study, game.executor))
        step = Step(due.kind) if isinstance(due, Slot) else due
        participant = self.participant
        participant.last_seen_at = now()
        if isinstance(due, Slot) or step != participant.step:
            participant.step = step
            participant.turn += 1
        if step == Step.FINISHED and not participant.finished_at:
            participant.finished_at = now()
            apply_rules(self.session, self.design.exclusions, participant)
            count_finisher(self.session, self.study, participant)

    def upcoming(self) -> Slot | Step:
        """What the schedule asks for once the latest game is finished and rated."""
        if self.participant.finished_at:
            return Step.FINISHED
        if not self._has(Ranking):
            return self._unplayed(GameKind.TUTORIAL, GameKind.PRACTICE) or Step.RANKING
        if slot := self._unplayed(GameKind.SCORED, GameKind.DEMONSTRATION):
            return slot
        return Step.QUESTIONS if self.design.questions and not self._has(Answer) else Step.FINISHED

    def offer(self, slot: Slot) -> None:
        game = Game(
            owner=self.participant.owner.removeprefix(PREVIEW_PREFIX),
            participant_id=self.participant.id,
            number=len(self.games) + 1,
            world=self.design.world,
            kind=slot.kind,
            position=slot.position,
            round=slot.round,
            pace=self.design.pace,
        )
        if slot.kind == GameKind.TUTORIAL and (tutorial := self.design.game.tutorial):
            game.executor, game.label = "partner", "Practice partner"
            game.seed, game.opponent = tutorial.seed, tutorial.opponent
        else:
            attempt = sum(slot_of(earlier) == slot for earlier in self.games)
            game.executor, game.label = "human", "You"
            if slot.position:
                game.executor, game.label = self.order[slot.position - 1], label_at(slot.position)
            game.seed, game.opponent = scenario(self.design, slot, attempt)
        self.session.add(game)
        self.session.flush()
        self.games.append(game)

    def _due(self) -> Slot | Step:
        """A step that can be shown as it is, or the slot of a game that must be offered first."""
        if not self.games:
            return self.upcoming()
        latest = self.games[-1]
        if latest.status == GameStatus.INTERRUPTED:
            return slot_of(latest)
        if latest.status != GameStatus.FINISHED:
            return Step(latest.kind)
        if latest.position and not self.session.get(Rating, latest.id):
            return Step.RATING
        return self.upcoming()

    def _unplayed(self, *kinds: GameKind) -> Slot | None:
        played = self.played
        return next(
            (s for kind in kinds for s in slots(self.design, kind) if s not in played), None
        )

    def _has(self, table: type[Ranking] | type[Answer]) -> bool:
        own = select(table.participant_id).where(table.participant_id == self.participant.id)
        return self.session.scalar(own.limit(1)) is not None
