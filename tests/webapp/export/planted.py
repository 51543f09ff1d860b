"""Simulated participants, with known effects, written straight into a database."""

import numpy as np
from sqlalchemy import insert

from webapp.storage.columns import now, random_id
from webapp.storage.models import (
    Answer,
    Command,
    Game,
    PageVisit,
    Participant,
    Ranking,
    Rating,
    Vote,
)
from webapp.study.design import design_of

ITEMS = [{"id": name, "text": name} for name in ("rely", "safe", "doubt")]
TRUST = {"id": "grid", "text": "This executor", "kind": "grid", "points": 7, "items": ITEMS}
PAGES = {
    "pages": [
        {"id": "before", "questions": [{"id": "calm", "text": "Calm?", "kind": "slider"}]},
        {"id": "after", "when": "after_executor", "questions": [TRUST]},
    ],
    "scales": [
        {"id": "trust", "items": ["rely", "safe", "doubt"], "reversed": ["doubt"]},
        {"id": "mood", "items": ["calm"]},
    ],
    "questions": [],
}
PAIR, GROUPS = ["red", "switch"], ["told", "plain"]
# Every kind of test: no contrast is about trust, so its overall tests are planned too.
MIXED = PAGES | {
    "executors": ["red", "switch", "rl"],
    "conditions": [{"id": "told"}, {"id": "plain"}, {"id": "few", "executors": ["rl", "red"]}],
    "scored_games": 1,
    "primary_outcome": "trust",
    "contrasts": [
        {"outcome": "vote_share", "executors": PAIR, "margin": 0.1},
        {"outcome": "vote_share", "executors": ["red", "rl"], "margin": 0.1},
        {"outcome": "rating", "executors": ["red", "rl"], "conditions": GROUPS},
        {"outcome": "rank", "executors": ["red", "rl"], "conditions": ["few"]},
        {"outcome": "win_rate", "executors": ["red"], "conditions": GROUPS},
        {"outcome": "win_rate", "executors": ["red", "rl"]},
        {"outcome": "mood", "conditions": GROUPS},
        {"outcome": "mood", "conditions": GROUPS, "margin": 15},
    ],
}
# Each participant meets one executor, in scored games alone.
BETWEEN = PAGES | {
    "executors": ["red", "rl"],
    "conditions": [{"id": "told", "executors": ["red"]}, {"id": "plain", "executors": ["rl"]}],
    "practice_games": 0,
    "ranking": False,
    "rating": False,
    "primary_outcome": "win_rate",
}

# The truth. RED and Switch are the same in everything, and conditions do not change votes or mood.
TRUST_IN_RL, TRUST_WHEN_TOLD = -1.0, 1.0
RATING_OF_RL_WHEN_TOLD = -1.0
WINS = {"red": 0.75, "switch": 0.75, "rl": 0.3}
FOLLOWED = {"red": 0.8, "switch": 0.8, "rl": 0.5}
VOTES = 12
# Trust varies by 0.5 between people, and an item by 0.7 about it, then by rounding.
ALPHA = 0.5 / (0.5 + (0.7**2 + 1 / 12) / 3)


def plant(session, study, each, kind="human"):
    """Adds `each` finishers to every condition, and returns their ids."""
    design, rng = design_of(study), np.random.default_rng(7)
    tables = (Participant, Ranking, Game, Rating, Command, Vote, PageVisit, Answer)
    rows = {table: [] for table in tables}

    def answer(person, page, number, values):
        about = {"participant_id": person, "page": page, "game_number": number, "attempt": 1}
        rows[PageVisit].append(about | {"step": "questions"})
        for question, value in values.items():
            rows[Answer].append(about | {"question": question, "value": str(value), "wording": "?"})

    def play(person, number, stage, executor, position, condition):
        game, won = random_id(), rng.random() < WINS[executor]
        rows[Game].append(
            {"id": game, "owner": person, "participant_id": person, "number": number}
            | {"kind": stage, "executor": executor, "position": position, "round": 1, "label": "A"}
            | {"opponent": "idle", "seed": 1, "pace": "typing", "status": "finished", "ticks": 9}
            | {"outcome": "win" if won else "loss", "reason": "army"}
        )
        if design.rating:
            mean = 3.5 + RATING_OF_RL_WHEN_TOLD * ((executor, condition) == ("rl", "told"))
            rating = int(np.clip(round(rng.normal(mean, 0.7)), 1, 5))
            rows[Rating].append({"game_id": game, "obedience": rating, "note": 'NA, "é"\n🐉'})
        for command in range(1, VOTES // 2 + 1):
            sent = {"game_id": game, "client_id": str(command)}
            rows[Command].append(sent | {"number": command, "tick": command, "text": "NA"})
            followed = bool(rng.random() < FOLLOWED[executor])
            rows[Vote].append(sent | {"command_number": command, "followed": followed})

    for condition, group in design.groups.items():
        for _ in range(each):
            person, order = random_id(), rng.permutation(group.executors).tolist()
            rows[Participant].append(
                {"id": person, "study_id": study.id, "owner": person, "erasure_code": person}
                | {"kind": kind, "condition": condition, "executors": " ".join(order)}
                | {"order_row": 0, "step": "finished", "finished_at": now()}
            )
            answer(person, "before", 0, {"calm": round(rng.normal(50, 10))})
            trusting = rng.normal(4 + TRUST_WHEN_TOLD * (condition == "told") - 0.2, 0.5)
            liked = sorted(order, key=lambda name: -rng.normal(FOLLOWED[name], 0.2))
            number = 0
            for position, executor in enumerate(order, 1):
                for stage in ["practice"] * design.practice_games + [
                    "scored"
                ] * design.scored_games:
                    play(person, number := number + 1, stage, executor, position, condition)
                trust = rng.normal(trusting + TRUST_IN_RL * (executor == "rl"), 0.5)
                rely, safe, sure = np.clip(np.round(rng.normal(trust, 0.7, 3)), 1, 7).astype(int)
                answer(person, "after", number, {"rely": rely, "safe": safe, "doubt": 8 - sure})
                if design.ranking:
                    place = {"position": position, "label": "A", "rank": liked.index(executor) + 1}
                    rows[Ranking].append({"participant_id": person, "executor": executor} | place)
    for table, values in rows.items():
        if values:
            session.connection().execute(insert(table), values)
    return [row["id"] for row in rows[Participant]]
