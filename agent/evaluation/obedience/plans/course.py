"""How one part of a plan went."""

from dataclasses import dataclass, field

from agent.evaluation.obedience.plans.timeline import NEVER, Flags
from agent.language.meaning import Clause

SETTLED = 12  # decisions after its start by which a part has had its turn among the others


@dataclass
class Course:
    """Where the state leaves a moment in doubt, the doubt favours the executor."""

    clause: Clause
    units: Flags  # those that it may direct, or that it made
    opens: int = NEVER  # the first step at which it may be acted on
    closes: int = NEVER  # the last
    obeyed: int = NEVER  # the step by which the state shows it carried out
    done: int = NEVER  # the step from which a part that comes after it may start
    fitting: set[int] = field(default_factory=set)  # the orders that do what it says, at any time
    sent: Flags | None = None  # the units that are busy with it
    is_share: bool = False  # it takes a set number of the units that it names
