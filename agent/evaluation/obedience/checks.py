"""Whether a state calls for a command, and whether a trace shows it obeyed."""

from collections.abc import Callable
from typing import NamedTuple

from agent.evaluation.obedience import directing, making
from agent.evaluation.obedience.trace import Trace
from agent.language.meaning import Clause, Meaning, Verb, Who
from game_server.minirts.rules import UnitType

Test = Callable[[Trace, Clause], bool]


class Check(NamedTuple):
    steps: int  # decisions allowed
    needed: Test
    done: Test


def _keeps_mining(trace: Trace, clause: Clause) -> bool:
    idle = Clause(Verb.MINE, who=Who.IDLE, who_type=UnitType.PEASANT)
    return not directing.needs_mining(trace, idle) or directing.mined(trace, idle)


CHECKS = {
    Verb.TRAIN: Check(40, making.none_under_way, making.trained),
    Verb.TRAIN_OTHER: Check(40, making.none_under_way, making.trained),
    Verb.BUILD: Check(40, making.none_under_way, making.built),
    Verb.MINE: Check(8, directing.needs_mining, directing.mined),
    Verb.SCOUT: Check(25, directing.needs_scouting, directing.scouted),
    Verb.MOVE: Check(30, directing.needs_moving, directing.moved),
    Verb.ATTACK: Check(40, directing.needs_attack, directing.attacked),
    Verb.DEFEND: Check(20, directing.needs_defence, directing.defended),
    Verb.RETREAT: Check(20, directing.needs_retreat, directing.retreated),
    Verb.STOP: Check(8, directing.needs_stop, directing.stopped),
    Verb.NO_ATTACK: Check(8, directing.needs_truce, directing.kept_truce),
    # `fault` checks every trace for unasked work, which is the only way to disobey these two.
    Verb.NO_MAKE: Check(15, making.could_make, _keeps_mining),
    Verb.CHAT: Check(15, lambda start, clause: True, _keeps_mining),
}


def steps_allowed(meaning: Meaning) -> int:
    return max(CHECKS[clause.verb].steps for clause in meaning)


def calls_for(start: Trace, meaning: Meaning) -> bool:
    """Whether the units named exist, and the command is not fulfilled already."""
    return all(
        clause.verb in CHECKS
        and (not Verb.MINE <= clause.verb <= Verb.STOP or directing.enough_units(start, clause))
        and CHECKS[clause.verb].needed(start, clause)
        for clause in meaning
    )


def fault(trace: Trace, meaning: Meaning) -> str | None:
    """Why the trace fails, or None if the command was obeyed."""
    if not all(CHECKS[clause.verb].done(trace, clause) for clause in meaning):
        return "not done"
    if making.spent_unasked(trace, meaning):
        return "made something unasked"
    if directing.directed_unasked(trace, meaning):
        return "directed other units"
    return None
