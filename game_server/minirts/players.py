"""Names of scripted players, such as `medium:archer`."""

from typing import NamedTuple

from game_server.minirts.rules import COUNTER, NOTHING, SOLDIERS
from game_server.minirts.state import Script

_SCRIPTS = {script.name.lower(): script for script in Script}
_SOLDIERS = {soldier.name.lower(): int(soldier) for soldier in SOLDIERS} | {"random": NOTHING}


class Player(NamedTuple):
    script: Script
    soldier: int = NOTHING  # NOTHING: drawn for each game


IDLE = Player(Script.IDLE)


def parse_player(name: str) -> Player:
    kind, colon, soldier = (part.strip() for part in name.lower().partition(":"))
    if kind not in _SCRIPTS:
        raise ValueError(f"unknown player {name!r}: choose from {', '.join(_SCRIPTS)}")
    if not colon:
        return Player(_SCRIPTS[kind])
    if _SCRIPTS[kind] in (Script.IDLE, Script.STRONG):
        raise ValueError(f"player {kind!r} takes no soldier type")
    if soldier not in _SOLDIERS:
        raise ValueError(f"unknown soldier type {soldier!r}: choose from {', '.join(_SOLDIERS)}")
    if _SCRIPTS[kind] == Script.RAID and _SOLDIERS[soldier] not in (*COUNTER, NOTHING):
        raiders = ", ".join(each.name.lower() for each in COUNTER)
        raise ValueError(f"a raid cannot be of type {soldier!r}: choose from {raiders}, random")
    return Player(_SCRIPTS[kind], _SOLDIERS[soldier])
