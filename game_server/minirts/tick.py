"""The start of a game, one tick of it, and its end."""

import numpy as np

from game_server.minirts.combat import aim_towers, fly_bullets, follow_attack, remove_dead
from game_server.minirts.economy import follow_build, follow_gather, follow_train
from game_server.minirts.fog import update_fog
from game_server.minirts.maps import generate_map
from game_server.minirts.movement import follow_move, queue_step, take_steps
from game_server.minirts.opponents import play_script
from game_server.minirts.rules import (
    COST,
    DECISION_TICKS,
    NOTHING,
    START_GOLD,
    OrderKind,
    UnitType,
)
from game_server.minirts.scratch import SCRATCH, index_units, refresh_index
from game_server.minirts.state import Reason, Record, Records, Script, compiled
from game_server.minirts.strategy import seat_player
from game_server.minirts.units import clear_removed

Seat = tuple[int, int]  # a Script, and a soldier type or NOTHING for a random one


@compiled
def start_game(game: Record, seats: tuple[Seat, Seat]) -> None:
    """Set up a record that is zero but for its random state and tick limit."""
    game.winner = game.last_made = NOTHING
    generate_map(game)
    for player, (script, soldier) in enumerate(seats):
        game.players[player].gold = START_GOLD
        seat_player(game, player, script, soldier)
    update_fog(game)


@compiled
def advance_games(games: Records, ticks: int) -> None:
    """Play each game for this many ticks, or to its end."""
    scratch = np.zeros(1, SCRATCH)
    for index in range(len(games)):
        game: Record = games[index]
        index_units(game, scratch[0])
        for _ in range(ticks):
            if game.reason != Reason.RUNNING:
                break
            _tick(game, scratch[0])


@compiled
def _tick(game: Record, scratch: Record) -> None:
    if game.tick % DECISION_TICKS == 0:
        _decide(game)
    fly_bullets(game)
    any_dead = _follow_orders(game, scratch)
    refresh_index(game, scratch)
    take_steps(game, scratch)
    if any_dead:
        remove_dead(game)
    clear_removed(game)
    update_fog(game)
    game.tick += 1
    refresh_index(game, scratch)
    _check_ending(game, scratch.has_hall, scratch.has_army)


@compiled
def _decide(game: Record) -> None:
    aim_towers(game)
    for player in range(2):
        if game.players[player].script != Script.IDLE:
            play_script(game, player)


@compiled
def _follow_orders(game: Record, scratch: Record) -> bool:
    """Also tells whether any unit is out of HP, or any mine out of gold."""
    any_dead = False
    for slot in range(game.unit_count):
        unit = game.units[slot]
        any_dead |= unit.hp <= 0
        if unit.order == OrderKind.IDLE:
            continue
        if unit.order == OrderKind.GATHER:
            follow_gather(game, unit)
            any_dead |= game.units[unit.target].hp <= 0
        elif unit.order == OrderKind.ATTACK:
            follow_attack(game, slot)
        elif unit.order == OrderKind.MOVE:
            follow_move(game, slot)
        elif unit.order == OrderKind.BUILD:
            follow_build(game, unit)
        elif unit.order == OrderKind.TRAIN:
            follow_train(game, unit)
        if unit.walking:
            queue_step(game, scratch, slot)
    return any_dead


@compiled
def _check_ending(game: Record, has_hall: int, has_army: int) -> None:
    if has_hall in (1, 2):
        game.winner, game.reason = has_hall - 1, Reason.HALL
    elif has_army in (1, 2) and game.players[2 - has_army].gold < COST[UnitType.PEASANT.value]:
        game.winner, game.reason = has_army - 1, Reason.ARMY
    elif game.tick >= game.tick_limit:
        game.reason = Reason.TIME
