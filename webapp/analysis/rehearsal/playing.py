"""Plays a rehearsal's games. This loads torch, so the web process never imports it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from functools import partial

from agent.evaluation.comparison import Comparison
from agent.evaluation.protocol import Opponent, wilson
from agent.policy.registry import ExecutorError, load_executor
from game_server.live.protocols import Executor
from game_server.minirts.players import parse_player
from webapp.analysis.rehearsal.plan import Lineup, Plan
from webapp.analysis.rehearsal.result import (
    COMMANDERS,
    DRIVERS,
    Figures,
    Likeness,
    Rehearsal,
    Wins,
)
from webapp.storage.columns import now


def rehearse(plan: Plan, games: int, game_ended: Callable[[], None]) -> Rehearsal:
    loaded = {name: load_executor(file) for name, file in plan.files.items()}
    for name, executor in loaded.items():
        if executor.sha256 != plan.hashes[name]:
            raise ExecutorError(f"the executor {name} changed as the rehearsal began")
    figures = [_play(lineup, loaded, games, plan.seed, game_ended) for lineup in plan.lineups]
    return Rehearsal(plan=plan, games=games, finished_at=now(), figures=figures)


def _play(
    lineup: Lineup,
    loaded: Mapping[str, Executor],
    games: int,
    seed: int,
    game_ended: Callable[[], None],
) -> Figures:
    """Every executor and driver gets the same maps, and no map comes twice."""
    wins: dict[str, dict[str, Wins]] = {}
    same: defaultdict[tuple[str, str], dict[str, float | None]] = defaultdict(dict)
    for driver in DRIVERS:
        # It counts matching orders over all its games, but keeps only the last opponent's wins.
        comparison = Comparison({name: loaded[name] for name in lineup.executors})
        won: Counter[str] = Counter()
        played = 0
        for name, count in lineup.games_against(games).items():
            opponent, first = Opponent(parse_player(name), in_turn=False), seed + played
            commander = partial(opponent.commander, driver, first)
            for _ in comparison.play(commander, count, first, opponent):
                game_ended()
            won.update({each: round(rate * count) for each, rate in comparison.win_rates.items()})
            played += count
        wins[driver] = {
            name: Wins(won=won[name], games=played, interval=wilson(won[name], played))
            for name in lineup.executors
        }
        if driver in COMMANDERS:
            for pair in comparison.pairs():
                same[pair.a, pair.b][driver] = pair.same_orders
    pairs = [Likeness(executors=pair, same_orders=shares) for pair, shares in same.items()]
    return Figures(lineup=lineup, wins=wins, pairs=pairs)
