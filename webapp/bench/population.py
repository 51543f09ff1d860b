"""Made-up participants, written straight into a scratch database for benchmarks and tests.

Nobody played these games. Executors that come earlier in the design are made to do better.
"""

import random
from collections import defaultdict
from datetime import timedelta
from typing import Any

from sqlalchemy import insert
from sqlalchemy.orm import Session

from game_server.minirts.rules import RULES_VERSION
from webapp.games.registry import DEFAULT_GAME
from webapp.storage.columns import Base, now, random_id
from webapp.storage.models import (
    Answer,
    Command,
    Game,
    Order,
    PageVisit,
    Participant,
    Ranking,
    Rating,
    Study,
    Vote,
)
from webapp.storage.states import (
    GameKind,
    GameStatus,
    Outcome,
    ParticipantKind,
    Reason,
    Source,
)
from webapp.study.counterbalancing import executor_orders, label_at
from webapp.study.design import design_of
from webapp.study.page_design import LAST_PAGE
from webapp.study.schedule import Slot, scenario, slots
from webapp.study.steps.questionnaire import Questionnaire
from webapp.study.steps.registry import FINISHED

ORDERS_PER_COMMAND = 2
TICKS_PER_COMMAND = 300
# As in the public MiniRTS dataset, where 38,558 of 63,285 commands are distinct.
NOVEL_SHARE = 0.6
_ORDER = {
    "kind": "train",
    "units": [3],
    "unit_types": ["town_hall"],
    "target": None,
    "what": "peasant",
    "cell": None,
}


def populate(
    session: Session,
    study: Study,
    participants: int,
    commands_per_game: int,
    kind: ParticipantKind = ParticipantKind.HUMAN,
) -> None:
    """Add finishers who played every practice and scored game, and voted on half their commands."""
    crowd = _Crowd(study, kind, commands_per_game)
    for number in range(participants):
        crowd.add_participant(number)
        if number % 50 == 49 or number == participants - 1:
            for model in (
                Participant,
                Ranking,
                PageVisit,
                Answer,
                Game,
                Rating,
                Command,
                Vote,
                Order,
            ):
                if rows := crowd.rows.pop(model, None):
                    session.connection().execute(insert(model), rows)


class _Crowd:
    def __init__(self, study: Study, kind: ParticipantKind, commands_per_game: int) -> None:
        self.rows: defaultdict[type[Base], list[dict[str, Any]]] = defaultdict(list)
        self._study, self._kind, self._commands = study, kind, commands_per_game
        self._design = design_of(study)
        self._random = random.Random(kind.value)
        self._quality = {
            name: 0.8 - 0.5 * place / len(self._design.executors)
            for place, name in enumerate(self._design.executors)
        }

    def _add(self, model: type[Base], **row: object) -> None:
        self.rows[model].append(row)

    def add_participant(self, number: int) -> None:
        orders = executor_orders(self._design.executors)
        order, person = orders[number % len(orders)], random_id()
        began = now() - timedelta(days=1) + timedelta(seconds=number)
        self._add(
            Participant,
            id=person,
            study_id=self._study.id,
            owner=person,
            erasure_code=random_id(),
            kind=self._kind,
            order_row=number % len(orders),
            executors=" ".join(order),
            step=FINISHED,
            created_at=began,
            last_seen_at=began + timedelta(minutes=40),
            finished_at=began + timedelta(minutes=40),
        )
        liked = sorted(order, key=lambda name: -self._random.gauss(self._quality[name], 0.25))
        for position, name in enumerate(order, 1):
            place = {"position": position, "label": label_at(position)}
            rank = liked.index(name) + 1
            self._add(Ranking, participant_id=person, executor=name, rank=rank, **place)
        visit = {"page": LAST_PAGE, "step": Questionnaire.name, "game_number": 0, "attempt": 1}
        self._add(PageVisit, participant_id=person, **visit)
        for question in self._design.questions:
            value = self._random.choice(question.answers or ("",))
            self._add(Answer, participant_id=person, question=question.id, value=value)
        schedule = slots(self._design, GameKind.PRACTICE) + slots(self._design, GameKind.SCORED)
        for game_number, slot in enumerate(schedule, 1):
            self._add_game(person, game_number, slot, order)

    def _add_game(self, person: str, number: int, slot: Slot, order: list[str]) -> None:
        assert slot.position
        game, executor = random_id(), order[slot.position - 1]
        quality = self._quality[executor]
        ticks = (self._commands + 1) * TICKS_PER_COMMAND
        self._add(
            Game,
            **slot._asdict(),
            **scenario(self._design, slot, 0)._asdict(),
            id=game,
            owner=person,
            participant_id=person,
            number=number,
            executor=executor,
            label=label_at(slot.position),
            pace=self._design.pace,
            status=GameStatus.FINISHED,
            outcome=Outcome.WIN if self._random.random() < quality else Outcome.LOSS,
            reason=Reason.ARMY,
            ticks=ticks,
            autopilot_ticks=self._random.randrange(ticks // 2),
            speed=1.0,
            clock_ratio=1.0,
            rules_version=RULES_VERSION,
            checkpoint_sha256=self._study.checkpoints.get(executor),
            started_at=now(),
            finished_at=now(),
        )
        if slot.kind == GameKind.PRACTICE:
            rating = 1 + sum(self._random.random() < quality for _ in range(4))
            self._add(Rating, game_id=game, obedience=rating, note="")
        for command in range(1, self._commands + 1):
            self._add_command(game, command, quality)

    def _add_command(self, game: str, number: int, quality: float) -> None:
        text, source = self._random.choice(DEFAULT_GAME.study_defaults["examples"]), Source.PICKED
        if self._random.random() < NOVEL_SHARE:
            text, source = f"{text} {self._random.getrandbits(32):x}", Source.TYPED
        tick = number * TICKS_PER_COMMAND
        sent = {"game_id": game, "client_id": str(number)}
        self._add(
            Command, **sent, number=number, tick=tick, text=text, source=source, recognised=True
        )
        if self._random.random() < 0.5:
            followed = self._random.random() < quality
            self._add(Vote, **sent, command_number=number, followed=followed)
        for extra in range(ORDERS_PER_COMMAND):
            self._add(
                Order,
                game_id=game,
                number=(number - 1) * ORDERS_PER_COMMAND + extra + 1,
                tick=tick + extra,
                command_number=number,
                given=_ORDER,
                description="The town hall trains a peasant",
            )
