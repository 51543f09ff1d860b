"""Why a game of MiniRTS ended as it did, in words for the player."""

from collections import Counter

from game_server.live.protocols import Frame
from game_server.minirts.rules import COST, COUNTER, FACTORIES, MADE_BY, SOLDIERS, UnitType
from webapp.games.spec import COMMON_CAUSES, HEADLINES, Summary
from webapp.storage.states import GameKind, Outcome, Reason

_CAUSES = {
    (Outcome.WIN, Reason.HALL): "You destroyed the enemy town hall.",
    (Outcome.WIN, Reason.ARMY): "The enemy had no units left, and too little gold to train one.",
    (Outcome.LOSS, Reason.HALL): "The enemy destroyed your town hall.",
    (Outcome.LOSS, Reason.ARMY): "You had no units left, and too little gold to train one.",
    (Outcome.DRAW, Reason.TIME): "Time ran out with both sides still standing.",
}
_PLURALS = {
    UnitType.SPEARMAN: "spearmen",
    UnitType.SWORDMAN: "swordmen",
    UnitType.CAVALRY: "cavalry",
    UnitType.ARCHER: "archers",
    UnitType.DRAGON: "dragons",
    UnitType.CATAPULT: "catapults",
}
SPARE_GOLD = 3 * int(COST[UnitType.SPEARMAN])


def summarise(kind: GameKind, outcome: Outcome, reason: Reason, whole: Frame | None) -> Summary:
    if kind == GameKind.TUTORIAL:
        return Summary(
            "Tutorial complete" if outcome == Outcome.WIN else "Tutorial ended",
            "Next, use your own words. A neural executor will read them, and may not obey.",
            ["Autopilot lets an executor play by itself until your next command."],
        )
    if kind == GameKind.DEMONSTRATION and reason == Reason.RESIGNED:
        return Summary("Finished", "Your orders are saved, each under its command.")
    cause = COMMON_CAUSES.get(reason) or _CAUSES.get((outcome, reason), "Neither side could go on.")
    if not whole:
        return Summary(HEADLINES[outcome], cause)
    own, enemy = _forces(whole, 0), _forces(whole, 1)
    armies = [{each.name.lower(): n for each, n in side.items()} for side in (own, enemy)]
    played_out = outcome != Outcome.WIN and reason not in COMMON_CAUSES
    tips = _tips(own, enemy, whole["gold"], outcome) if played_out else []
    return Summary(HEADLINES[outcome], cause, tips, armies)


def _forces(frame: Frame, owner: int) -> Counter[UnitType]:
    standing = (unit for unit in frame["units"] if unit["owner"] == owner and unit["finished"])
    return Counter(sorted(UnitType[unit["type"].upper()] for unit in standing))


def _tips(
    own: Counter[UnitType], enemy: Counter[UnitType], gold: int, outcome: Outcome
) -> list[str]:
    tips = []
    if outcome == Outcome.DRAW:
        tips.append("To win in time, scout for the enemy base and attack it with several soldiers.")
    threat = max(SOLDIERS, key=lambda soldier: enemy[soldier])
    if enemy[threat] and threat in COUNTER:
        counter = COUNTER[threat]
        factory = UnitType(MADE_BY[counter]).name.lower()
        tips.append(
            f"The enemy had {_PLURALS[threat]}. "
            f"{_PLURALS[counter].capitalize()}, from a {factory}, beat them."
        )
    elif enemy[threat]:
        tips.append(f"The enemy had {_PLURALS[threat]}. Spearmen, swordmen or cavalry beat them.")
    if not any(own[factory] for factory in FACTORIES):
        tips.append("You ended with no building that trains soldiers.")
    if gold >= SPARE_GOLD:
        tips.append(f"You had {gold:,} gold left that could have been soldiers.")
    return tips
