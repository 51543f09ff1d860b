"""What a person is told of a raid. No executor is."""

from functools import lru_cache

from game_server.minirts.batch import new_game
from game_server.minirts.players import parse_player
from game_server.minirts.raids import briefing
from game_server.minirts.rules import MADE_BY, UnitType
from webapp.core.texts import N_
from webapp.games.minirts.summary import PLURALS


@lru_cache(maxsize=1024)
def briefing_text(seed: int, opponent: str) -> str:
    """The engine draws the raid's type, so this sets the game up and looks."""
    told = briefing(new_game(seed, parse_player(opponent))[0])
    assert told
    return N_(
        "Only you know this: {count} enemy {soldiers} set out for your town hall {seconds} seconds "
        "into the game. {others}, from a {building}, beat them.",
        count=told.size,
        soldiers=PLURALS[told.soldier],
        seconds=told.seconds,
        others=PLURALS[told.counter].capitalize(),
        building=UnitType(MADE_BY[told.counter]).name.lower(),
    )
