import pytest

from webapp.play.result import result_entry
from webapp.storage.models import Game
from webapp.storage.states import GameKind, Outcome, Reason


def field(gold, own, enemy):
    sides = enumerate((own.split(), enemy.split()))
    units = [{"owner": o, "type": t, "finished": True} for o, types in sides for t in types]
    return {"gold": gold, "units": units}


def test_a_loss_names_its_cause_the_counter_and_the_unspent_gold():
    whole = field(1200, "peasant", "town_hall dragon dragon archer")
    result = result_entry(
        Game(world="minirts", kind=GameKind.SCORED), Outcome.LOSS, Reason.HALL, 900, whole
    )
    assert (result["headline"], result["cause"]) == (
        "Defeat",
        "The enemy destroyed your town hall.",
    )
    assert result["tips"] == [
        "The enemy had dragons. Archers, from a workshop, beat them.",
        "You ended with no building that trains soldiers.",
        "You had 1,200 gold left that could have been soldiers.",
    ]
    assert result["armies"] == [{"peasant": 1}, {"archer": 1, "dragon": 2, "town_hall": 1}]


@pytest.mark.parametrize(
    ("outcome", "reason"), [(Outcome.WIN, Reason.ARMY), (Outcome.LOSS, Reason.RESIGNED)]
)
def test_a_win_or_a_resignation_gets_no_advice(outcome, reason):
    game = Game(world="minirts", kind=GameKind.FREE)
    assert result_entry(game, outcome, reason, 1, field(900, "", "dragon"))["tips"] == []
