"""Attacks, bullets, deaths and automatic targeting."""

import math

import numpy as np
from numpy.typing import NDArray

from game_server.minirts.fog import is_known, is_visible
from game_server.minirts.grid import gap_squared
from game_server.minirts.movement import approach
from game_server.minirts.rules import (
    BULLET_HIT_DISTANCE,
    BULLET_SPEED,
    COST,
    DAMAGE,
    IS_MOBILE,
    MULTIPLIER,
    NOTHING,
    PRIORITY,
    RANGE,
    RELOAD,
    OrderKind,
    UnitType,
)
from game_server.minirts.state import MAX_BULLETS, Record, compiled
from game_server.minirts.units import end_order, remove


@compiled
def start_attack(game: Record, unit: Record, target: int) -> bool:
    victim = game.units[target]
    hostile = victim.owner == 1 - unit.owner and MULTIPLIER[unit.type, victim.type] > 0
    if not (hostile and is_known(game, unit.owner, victim)):
        return False
    end_order(game, unit)
    unit.order, unit.target = OrderKind.ATTACK, target
    return True


@compiled
def in_range(unit: Record, victim: Record) -> bool:
    return bool(int(gap_squared(unit, victim)) <= RANGE[unit.type] ** 2)


@compiled.inline
def follow_attack(game: Record, slot: int) -> None:
    unit = game.units[slot]
    victim = game.units[unit.target]
    if not is_known(game, unit.owner, victim):
        end_order(game, unit)
    elif not in_range(unit, victim):
        if IS_MOBILE[unit.type]:
            approach(unit, victim)
        elif unit.work > 0:  # a tower lets go of a target that has left its range
            end_order(game, unit)
    elif game.tick >= unit.reloaded_at and game.bullet_count < MAX_BULLETS:
        unit.work += 1
        unit.reloaded_at = game.tick + RELOAD[unit.type]
        bullet = game.bullets[game.bullet_count]
        bullet.x, bullet.y, bullet.type = unit.x, unit.y, unit.type
        bullet.id, bullet.shooter, bullet.target = game.next_bullet_id, slot, unit.target
        game.bullet_count += 1
        game.next_bullet_id += 1


@compiled
def fly_bullets(game: Record) -> None:
    kept = 0
    for index in range(game.bullet_count):
        bullet = game.bullets[index]
        if bullet.target == NOTHING:
            continue
        victim = game.units[bullet.target]
        distance = math.sqrt(gap_squared(bullet, victim))
        if distance < BULLET_HIT_DISTANCE:
            _hit(game, bullet, victim)
        else:
            bullet.x += (victim.x - bullet.x) * BULLET_SPEED / distance
            bullet.y += (victim.y - bullet.y) * BULLET_SPEED / distance
            game.bullets[kept] = bullet
            kept += 1
    game.bullet_count = kept


@compiled
def _hit(game: Record, bullet: Record, victim: Record) -> None:
    damage = DAMAGE[bullet.type, victim.type]
    victim.hp -= damage
    if damage > 0 and victim.order == OrderKind.IDLE and bullet.shooter != NOTHING:
        start_attack(game, victim, bullet.shooter)


@compiled
def remove_dead(game: Record) -> None:
    """Remove the units with no HP and the mines with no gold."""
    for slot in range(game.unit_count):
        unit = game.units[slot]
        if unit.hp <= 0:
            if unit.owner != NOTHING:
                end_order(game, unit)
                game.players[unit.owner].wasted += COST[unit.type]
            remove(game, unit)


@compiled
def choose_target(game: Record, unit: Record, candidates: NDArray[np.bool_], reach: float) -> int:
    """The automatic choice among candidate slots nearer than the square root of `reach`."""
    best, best_priority = NOTHING, np.inf
    for slot in range(len(candidates)):
        other = game.units[slot]
        if candidates[slot] and MULTIPLIER[unit.type, other.type] > 0:
            priority = PRIORITY[unit.type, other.type]
            if priority < best_priority and gap_squared(unit, other) < reach:
                best, best_priority = slot, priority
    if best == NOTHING or game.units[best].type != UnitType.PEASANT:
        return best
    # Stopping production matters more than killing a peasant, however far away it is.
    best_gap = np.inf
    for slot in range(len(candidates)):
        other = game.units[slot]
        if candidates[slot] and other.making != NOTHING and gap_squared(unit, other) < best_gap:
            best, best_gap = slot, gap_squared(unit, other)
    return best


@compiled
def visible_enemies(game: Record, player: int) -> NDArray[np.bool_]:
    mask = np.empty(game.unit_count, np.bool_)
    for slot in range(game.unit_count):
        unit = game.units[slot]
        mask[slot] = unit.owner == 1 - player and unit.finished and is_visible(game, player, unit)
    return mask


@compiled
def aim_towers(game: Record) -> None:
    """Each tower with no target in range takes the best one that is."""
    for slot in range(game.unit_count):
        tower = game.units[slot]
        if tower.type != UnitType.GUARD_TOWER or not tower.finished:
            continue
        if tower.order == OrderKind.ATTACK and in_range(tower, game.units[tower.target]):
            continue
        near = visible_enemies(game, tower.owner)
        for other in range(len(near)):
            near[other] &= gap_squared(tower, game.units[other]) < RANGE[tower.type] ** 2
        target = choose_target(game, tower, near, np.inf)
        if target != NOTHING:
            start_attack(game, tower, target)
