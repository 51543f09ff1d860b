"""Puts the parts of a plan into one line: joiners, conditions, ellipsis and corrections.

The result is marked text. `#N` says that the words after it belong to the parts in bit mask N,
`#ing`, `#ed` and `#s` give the next word that ending, and `#slip` starts a correction. A draw of 0
makes every plainest choice.
"""

from typing import NamedTuple

from agent.language.corrections import corrected
from agent.language.meaning import Clause, Meaning, Place, Verb, When, Who
from agent.language.pairs import pair_tables
from agent.language.random_clauses import spares
from agent.language.random_plans import THEN
from agent.language.slots import (
    clause_slots,
    condition_slots,
    counted_type,
    has_purpose,
    same_units,
)
from agent.language.templates import Draw, Slots, wording
from game_server.minirts.rules import UnitType

PAIR_SHARE = 0.16  # of two parts that a table of pairs.toml fits, times the table's weight

_MAKING = (Verb.TRAIN, Verb.BUILD)
_PUT_OFF = (*_MAKING, Verb.ATTACK, Verb.MOVE, Verb.SCOUT, Verb.RETREAT)  # by "don't ... until"
_LINKED = (When.NOW, When.AFTER, When.WITH)  # starts that the joiner alone expresses
_NUMBERINGS = ("{}.", "{})", "{}:", "step {}:", "({})", "step {}", "{} -")
_ARRIVALS = {
    **dict.fromkeys(_MAKING, "made"),
    **dict.fromkeys((Verb.MOVE, Verb.RETREAT), "arrived"),
    Verb.ATTACK: "killed",
    Verb.GROUP_UP: "gathered",
}


class Style(NamedTuple):
    """The chance of each, for any part that allows it."""

    brief: float  # takes its short, plain form
    corrected: float = 0.025  # follows a slip
    by_purpose: float = 0.14  # names a purpose in place of a type


def compose(meaning: Meaning, draw: Draw, style: Style) -> str:
    """One wording, as marked text."""
    slots = [
        clause_slots(part, meaning[at - 1] if at else None, draw) for at, part in enumerate(meaning)
    ]
    for part, part_slots in zip(meaning, slots, strict=True):
        if has_purpose(part) and draw() >= 1 - style.by_purpose:
            part_slots["clause"] = "train_purpose"
    if len(meaning) == 1 and not meaning[0].start.kind and not meaning[0].until.kind:
        return f"#1 {_one_clause(meaning[0], slots[0], draw, style)}"
    return _Line(meaning, slots, draw, style).text()


def _one_clause(clause: Clause, slots: Slots, draw: Draw, style: Style) -> str:
    if draw() > 1 - style.corrected and (text := corrected(clause, None, slots, draw)):
        return text
    if clause.verb in _PUT_OFF and draw() > 0.98:
        return wording().expand("single", "instead", draw, (slots,))
    table = {Verb.CHAT: "chat", Verb.UNKNOWN: "unknown_alone"}.get(clause.verb, "single")
    text = wording().expand(table, "short" if draw() < style.brief else "free", draw, (slots,))
    return text.replace(",", " ") if draw() > 0.6 else text


class _Line:
    """One wording of a plan, written from left to right."""

    def __init__(
        self, plan: Meaning, slots: list[dict[str, str]], draw: Draw, style: Style
    ) -> None:
        self.plan, self.slots, self.draw, self.style = plan, slots, draw, style
        self._choose_special_tables()
        habit = draw()
        self.joiners = "join" if habit < 0.72 else "join_bare" if habit < 0.9 else "join_symbols"
        self.numbering = ""
        if len(plan) > 1 and all(c.start.kind for c in plan[1:]) and draw() > 0.9:
            self.numbering = _NUMBERINGS[int(draw() ** 2 * len(_NUMBERINGS))]
        self.terse = draw() > 0.75  # leaves out most of the verbs that it can
        self.items = 0
        # Whether a part joined on with "and" would share the last "then" or fronted condition.
        self.in_scope = False
        self.trailing = False  # the last part ended in a condition

    def _choose_special_tables(self) -> None:
        for at, clause in enumerate(self.plan):
            after = self._after(at)
            if clause.verb == Verb.UNKNOWN:
                beside = self.plan[max(at - 1, 0) : at + 2]
                making = any(part.verb in _MAKING for part in beside) and self.draw() > 0.55
                if making or (after is not None and after.who == Who.THEM):
                    self.slots[at]["clause"] = "unknown_making"
            leaves_some = clause.verb == Verb.DEFEND and after is not None and after.who == Who.REST
            if leaves_some and not spares(clause) and self.draw() > 0.5:
                self.slots[at]["verb"] = "stay_home"

    def _after(self, at: int) -> Clause | None:
        return self.plan[at + 1] if at + 1 < len(self.plan) else None

    def _next_start(self, at: int) -> When | None:
        return self.plan[at + 1].start.kind if at + 1 < len(self.plan) else None

    def _say(self, table: str, rule: str, *slots: Slots) -> str:
        return wording().expand(table, rule, self.draw, slots or ({},))

    def text(self) -> str:
        chatty = self.draw() > max(self.style.brief, 0.4) and not self.numbering
        out = ["#0", self._say("plan", "opener")] if chatty and self.draw() > 0.5 else []
        at = 0
        while at < len(self.plan):
            pair = self._pair(at)
            out.append(pair or self._part(at))
            at += 2 if pair else 1
        if chatty and self.draw() > 0.65:
            out += "#0", self._say("plan", "closer")
        text = " ".join(out)
        # ", no," keeps its commas: "no spearmen" would forbid them.
        bare = self.joiners == "join_bare" and ", no," not in text
        return text.replace(",", " ") if bare else text

    def _pair(self, at: int) -> str | None:
        """This part and the next in one construction, such as "attack via the east"."""
        first, second = self.plan[at], self._after(at)
        if second is None or self.numbering or first.start.kind not in _LINKED:
            return None
        if "train_purpose" in (self.slots[at]["clause"], self.slots[at + 1]["clause"]):
            return None
        if first.until.kind or second.until.kind or self._next_start(at + 1) == When.WITH:
            return None
        draw = 1 - self.draw()
        for table, weight in pair_tables(first, second):
            if (draw := draw - PAIR_SHARE * weight) < 0:
                slots = self.slots[at + 1]
                if table == "reversed":
                    slots = clause_slots(second, None, self.draw)
                elif table == "hold_for":
                    slots = slots | condition_slots(second.start)
                joiner = self._joiner(at, fronted=False, elided=False)
                words = self._say("pair", table, self.slots[at], slots)
                self.in_scope |= table in (
                    "reversed",
                    "in_order",
                    "after_making",
                    "things_in_order",
                    "hold_for",
                )
                self.trailing = False
                for mark, mask in ("#ab", 3 << at), ("#a", 1 << at), ("#b", 2 << at):
                    words = words.replace(mark, f"#{mask}")
                return f"#{1 << at} {joiner} {words}"
        return None

    def _part(self, at: int) -> str:
        clause, draw = self.plan[at], self.draw
        conditional = clause.start.kind not in _LINKED
        shared = self._next_start(at) == When.WITH
        fronted = conditional and (shared or bool(clause.until.kind) or draw() > 0.55)
        if (
            clause.verb == Verb.ATTACK
            and clause.start.kind == When.SEEN
            and clause.start.what is not None
        ):
            # In "if you see dragons, kill them", the target is what was seen.
            if clause.what is None:
                self.slots[at]["verb"] = "attack_anything"
            elif clause.what == clause.start.what and draw() > 0.35:
                self.slots[at]["verb"], fronted = "attack_seen", True
        ellipsis = None if conditional else self._ellipsis(at)
        simple = not (shared or ellipsis or clause.until.kind or self.numbering)
        if (
            simple
            and clause.start.kind == When.AFTER
            and draw() > 0.93 - bool(clause.start.amount) / 8
        ):
            return self._with_trailing_then(at)
        joiner = self._joiner(at, fronted, ellipsis is not None)
        self.trailing = bool(clause.until.kind) or (conditional and not fronted)
        if conditional:
            counted = clause.start.what == counted_type(self.plan, at)
            start = condition_slots(clause.start, counted)
            if not fronted and clause.verb in _PUT_OFF and not spares(clause) and draw() > 0.82:
                words = self._say("plan", "not_until", self.slots[at], start)
                return f"#{1 << at} {joiner} {words}"
        words = ellipsis or self._clause(at, verb_first=not joiner and at > 0)
        if clause.until.kind:
            words = self._with_end(at, words)
        if conditional and fronted:
            # After another part, "wait 10 seconds" would count from the end of that part.
            words = f"{self._say('plan', 'front' if at else 'first_front', start)} {words}"
        elif conditional:
            words = f"{words} {self._say('plan', 'tail', start)}"
        return f"#{1 << at} {joiner} {words}"

    def _with_trailing_then(self, at: int) -> str:
        """As in "make 3 archers and attack when they are ready"."""
        self.in_scope = self.trailing = True
        start = self.plan[at].start
        if start.amount:
            joiner = self._say(self.joiners, "then")
            tail = self._say("plan", "later", condition_slots(start))
        else:
            joiner = self._say(self.joiners, "before_condition")
            tail = self._say(_ARRIVALS.get(self.plan[at - 1].verb, "done"), "tail")
        return f"#{1 << at} {joiner} {self._clause(at)} {tail}"

    def _with_end(self, at: int, words: str) -> str:
        clause = self.plan[at]
        end = condition_slots(clause.until)
        if not at and not clause.start.kind and self.draw() > 0.9:
            return f"{self._say('plan', 'end_first', end)} {words}"
        return f"{words} {self._say('plan', 'end', end)}"

    def _clause(self, at: int, verb_first: bool = False) -> str:
        clause, slots, draw = self.plan[at], self.slots[at], self.draw
        slips = draw() > 1 - self.style.corrected and not self.trailing and not verb_first
        if slips and (text := corrected(clause, self.plan[at - 1] if at else None, slots, draw)):
            return text
        if self._may_drop_verb(at) and not verb_first and draw() > (0.25 if self.terse else 0.9):
            return self._say("plan", "verbless", slots)
        if slots["clause"] == "train_many" and at and self._after(at) is None and draw() > 0.93:
            return self._say("plan", "more", slots)
        if verb_first:
            return self._say("plan", "run_on", slots)
        words = self._say("plan", "step" if draw() < self.style.brief else "worded", slots)
        # After another part, "3 spearmen, attack" could ask for three to be made.
        return words.replace(",", " ") if at and slots["clause"] == "named" else words

    def _may_drop_verb(self, at: int) -> bool:
        """Whether "2 archers" could only be a request to make them."""
        clause, after = self.plan[at], self._after(at)
        if clause.verb not in _MAKING and self.slots[at]["clause"] != "unknown_making":
            return False
        if at:
            before = self.plan[at - 1]
            if before.verb in (Verb.ATTACK, Verb.NO_MAKE) or spares(before):
                return False
            # After "get to 6 workers" or "send 2 archers north", a number of units is more of that.
            if clause.verb != Verb.BUILD and (before.total or before.who == Who.COUNT):
                return False
            if not clause.count and (before.verb not in _MAKING or before.until.kind):
                return False
        if after is None or after.verb in _MAKING or clause.verb == Verb.BUILD or clause.total:
            return True
        # "2 archers, attack" speaks to two archers.
        if after.start == THEN:
            return after.who != Who.THEM
        return after.who not in (Who.ANY, Who.THEM, Who.REST) and after.verb != Verb.MINE

    def _ellipsis(self, at: int) -> str | None:
        """The part without the verb that it shares with the one before."""
        if not at or self.trailing or self.draw() < (0.2 if self.terse else 0.6):
            return None
        before, clause = self.plan[at - 1], self.plan[at]
        if self.in_scope and not clause.start.kind:
            return None
        tables = self.slots[at - 1]["clause"], self.slots[at]["clause"]
        made = before.verb in _MAKING or tables[0] == "unknown_making"
        going_on = same_units(before, clause) and clause.start.kind == When.AFTER
        if made and (clause.verb in _MAKING or tables[1] == "unknown_making"):
            if before.total:
                return self._say("ellipsis", "total", self.slots[at]) if clause.total else None
            same = before.what == clause.what and clause.count and not clause.total
            rule = "more" if same and before.verb == clause.verb == Verb.TRAIN else "thing"
        elif spares(before) or spares(clause):
            return None
        elif going_on and before.verb == clause.verb == Verb.ATTACK:
            if before.what is None or clause.what is None:
                return None
            rule = "target"
        elif going_on and before.verb == clause.verb == Verb.SCOUT and clause.place:
            rule = "area"
        elif going_on and before.verb == clause.verb == Verb.MOVE:
            rule = "place"
        elif going_on and before.verb in (Verb.MOVE, Verb.SCOUT) and clause.verb == Verb.RETREAT:
            rule = "back"
        elif before.verb == clause.verb and clause.who not in (Who.ANY, Who.THEM, Who.IDLE):
            named = {Verb.MOVE: "who_and_place", Verb.MINE: "who_and_mine"}.get(clause.verb)
            if named is None or (clause.verb == Verb.MINE and clause.place != Place.OTHER_MINE):
                return None
            rule = named
        else:
            return None
        return self._say("ellipsis", rule, self.slots[at])

    def _joiner(self, at: int, fronted: bool, elided: bool) -> str:
        """The words before part `at`. Also notes what a later "and" would attach to."""
        clause, draw = self.plan[at], self.draw
        kind = clause.start.kind
        if self.numbering and kind != When.WITH:
            self.items += 1
            self.in_scope = True
            number = self.numbering.format(self.items)
            if at and draw() > 0.7:
                number = f", {number}"
            if not clause.start.amount or kind != When.AFTER:
                return number
            return f"{number} {self._say('plan', 'pause', condition_slots(clause.start))}"
        if not at:
            self.in_scope = fronted
            ordered = not kind and self._next_start(at) == When.AFTER and draw() > 0.8
            return self._say("plan", "first") if ordered else ""
        if kind == When.AFTER:
            return self._then(at)
        if kind == When.WITH:
            return self._say(self.joiners, "with")
        if kind != When.NOW:
            self.in_scope = fronted
            then = kind != When.TIME and draw() > 0.85
            return self._say(self.joiners, "then" if then else "before_condition")
        return self._and(at, elided)

    def _then(self, at: int) -> str:
        before, clause, draw = self.plan[at - 1], self.plan[at], self.draw
        if clause.start.amount:
            self.in_scope = True
            return self._say(self.joiners, "then_later", condition_slots(clause.start))
        # One group cannot do two things at once, so "go north and attack" is a sequence.
        if same_units(before, clause) and not self.trailing and self._next_start(at) != When.WITH:
            if before.verb != Verb.TRAIN:
                if draw() > 0.65:
                    return self._say(self.joiners, "with")
            elif before.count and draw() > 0.4:
                self.slots[at]["clause"] = "them_said"
                return self._say(self.joiners, "with")
        self.in_scope = True
        if draw() > 0.85 + 0.1 * self.style.brief:
            arrival = _ARRIVALS.get(before.verb, "done") if not before.until.kind else "done"
            return f"{self._say(self.joiners, 'before_condition')} {self._say(arrival, 'front')}"
        last = at > 1 and at == len(self.plan) - 1 and draw() > 0.7
        return self._say(self.joiners, "finally" if last else "then")

    def _and(self, at: int, elided: bool) -> str:
        before, clause, draw = self.plan[at - 1], self.plan[at], self.draw
        if clause.verb == Verb.UNKNOWN and draw() > 0.65:
            self.in_scope = True  # an unknown part has no start, whatever is said
            return self._say(self.joiners, "then")
        if self.in_scope and clause.verb != Verb.UNKNOWN:
            self.in_scope = False
            return self._say(self.joiners, "apart")
        if before.verb == Verb.CANCEL or (before.verb == Verb.NO_ATTACK and draw() > 0.6):
            return self._say(self.joiners, "instead")
        if elided or clause.who in (Who.THEM, Who.REST):
            return self._say(self.joiners, "with" if draw() < 0.9 else "and")
        if clause.verb in (Verb.NO_ATTACK, Verb.NO_MAKE) and draw() > 0.6:
            return self._say(self.joiners, "but")
        bare = self.joiners == "join_bare" and not self.trailing
        if bare and draw() > 0.55 and _may_run_on(before, clause):
            return ""
        return self._say(self.joiners, "and")


def _may_run_on(before: Clause, clause: Clause) -> bool:
    """Whether the two are clear with nothing between them, unlike "make archers attack"."""
    if before.verb == Verb.STOP or Verb.UNKNOWN in (before.verb, clause.verb):
        return False
    if before.verb == Verb.TRAIN and clause.verb not in _MAKING:
        return clause.who != Who.ANY and clause.verb != Verb.MINE
    if before.what == UnitType.PEASANT and clause.verb == Verb.BUILD:
        return before.count != 1
    return clause.verb != Verb.MINE
