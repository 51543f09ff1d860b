"""Why a game of MiniRTS ended as it did, in words for the player."""

from collections import Counter

from game_server.live.protocols import Frame
from game_server.minirts.rules import COST, COUNTER, FACTORIES, MADE_BY, SOLDIERS, UnitType
from webapp.core.texts import N_
from webapp.games.spec import COMMON_CAUSES, HEADLINES, Summary
from webapp.storage.states import GameKind, Outcome, Reason

_CAUSES = {
    (Outcome.WIN, Reason.HALL): N_("You destroyed the enemy town hall."),
    (Outcome.WIN, Reason.ARMY): N_(
        "The enemy had no units left, and too little gold to train one."
    ),
    (Outcome.LOSS, Reason.HALL): N_("The enemy destroyed your town hall."),
    (Outcome.LOSS, Reason.ARMY): N_("You had no units left, and too little gold to train one."),
    (Outcome.DRAW, Reason.TIME): N_("Time ran out with both sides still standing."),
}
PLURALS = {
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
            N_("Tutorial complete") if outcome == Outcome.WIN else N_("Tutorial ended"),
            N_("Next, use your own words. A neural executor will read them, and may not obey."),
            [N_("Autopilot lets an executor play by itself until your next command.")],
        )
    if kind == GameKind.DEMONSTRATION and reason == Reason.RESIGNED:
        return Summary(N_("Finished"), N_("Your orders are saved, each under its command."))
    cause = COMMON_CAUSES.get(reason) or _CAUSES.get(
        (outcome, reason), N_("Neither side could go on.")
    )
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
        tips.append(
            N_("To win in time, scout for the enemy base and attack it with several soldiers.")
        )
    threat = max(SOLDIERS, key=lambda soldier: enemy[soldier])
    if enemy[threat] and threat in COUNTER:
        counter = COUNTER[threat]
        factory = UnitType(MADE_BY[counter]).name.lower()
        tips.append(
            N_(
                "The enemy had {soldiers}. {others}, from a {building}, beat them.",
                soldiers=PLURALS[threat],
                others=PLURALS[counter].capitalize(),
                building=factory,
            )
        )
    elif enemy[threat]:
        tips.append(
            N_(
                "The enemy had {soldiers}. Spearmen, swordmen or cavalry beat them.",
                soldiers=PLURALS[threat],
            )
        )
    if not any(own[factory] for factory in FACTORIES):
        tips.append(N_("You ended with no building that trains soldiers."))
    if gold >= SPARE_GOLD:
        tips.append(
            N_("You had {gold} gold left that could have been soldiers.", gold=format(gold, ","))
        )
    return tips
