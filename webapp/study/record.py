"""What is stored about one participant so far. Steps read it, and add to it."""

from functools import cached_property

from sqlalchemy import select
from sqlalchemy.orm import Session

from webapp.core.refusal import Refusal
from webapp.core.settings import Settings
from webapp.core.texts import N_
from webapp.storage.models import Game, PageVisit, Participant, Rating, Study
from webapp.storage.states import GameKind, GameStatus
from webapp.study.checkpoints import has_slow_executor
from webapp.study.counterbalancing import label_at
from webapp.study.enrolment import PREVIEW_PREFIX
from webapp.study.schedule import Slot, scenario
from webapp.study.versions import design_for
from webapp.web.language import _

MAX_GAMES = 200  # for one person; far more than fit in a day


def slot_of(game: Game) -> Slot:
    return Slot(game.kind, game.position, game.round)


class Record:
    """Lives within one write transaction, in which the participant's row is locked."""

    def __init__(
        self, session: Session, settings: Settings, study: Study, participant: Participant
    ) -> None:
        self.session, self.settings = session, settings
        self.study, self.participant = study, participant
        self.design = design_for(session, study, participant)
        self.order = participant.executors.split()
        own = select(Game).filter_by(participant_id=participant.id).order_by(Game.number)
        self.games = list(session.scalars(own))

    @property
    def positions(self) -> dict[str, int]:
        """Each executor's place in this participant's order, by its label."""
        return {label_at(position): position for position in range(1, len(self.order) + 1)}

    @cached_property
    def ratings(self) -> dict[str, Rating]:
        """By the game's id."""
        own = select(Rating).join(Game).where(Game.participant_id == self.participant.id)
        return {rating.game_id: rating for rating in self.session.scalars(own)}

    @cached_property
    def visits(self) -> list[PageVisit]:
        own = select(PageVisit).filter_by(participant_id=self.participant.id)
        return list(self.session.scalars(own.order_by(PageVisit.attempt)))

    def games_in(self, slot: Slot) -> list[Game]:
        """All but the last were interrupted."""
        return [game for game in self.games if slot_of(game) == slot]

    def finished_game(self, slot: Slot) -> Game | None:
        return next((g for g in self.games_in(slot) if g.status == GameStatus.FINISHED), None)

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
            autopilot_limit=self.design.autopilot_limit(slot.kind),
            read_back=self.design.read_back,
        )
        if slot.kind == GameKind.TUTORIAL and (tutorial := self.design.game.tutorial):
            game.executor, game.label = "partner", N_("Practice partner")
            game.seed, game.opponent = tutorial.seed, tutorial.opponent
        else:
            game.executor, game.label = "human", "You"
            if slot.position:
                game.executor, game.label = self.order[slot.position - 1], label_at(slot.position)
                self.design.apply_waiting(game, has_slow_executor(self.settings, self.study))
            game.seed, game.opponent = scenario(self.design, slot, len(self.games_in(slot)))
        self.session.add(game)
        self.session.flush()
        self.games.append(game)

    def practise_again(self, position: int) -> None:
        if len(self.games) >= MAX_GAMES:
            raise Refusal(
                _("One person can play at most {count} games. Please go on.", count=MAX_GAMES)
            )
        practice = (GameKind.PRACTICE, position)
        rounds = max(game.round or 0 for game in self.games if slot_of(game)[:2] == practice)
        self.offer(Slot(GameKind.PRACTICE, position, rounds + 1))
