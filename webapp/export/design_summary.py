"""A design in words, for the preregistration and the methods. It states only what it has."""

from webapp.analysis.wording import counted, sentences
from webapp.core.texts import ENGLISH
from webapp.export import markdown
from webapp.export.game_tables import GAMES
from webapp.storage.states import GameKind
from webapp.study.conditions import Condition
from webapp.study.design import Design
from webapp.study.places import has_fixed_places
from webapp.study.recruiters.bonus import Bonus
from webapp.study.rewording import language_names
from webapp.study.scales import Scale
from webapp.study.schedule import opponents_met
from webapp.study.waiting import USUAL_REACTION_SECONDS

_PACES = next(column.values for column in GAMES.columns if column.name == "pace")
_SCORING = {"mean": "mean", "sum": "sum", "percent": "mean, as a percentage of the range"}


def design_summary(design: Design) -> list[str | None]:
    return [_procedure(design), _settings(design), *_conditions(design), *_pages(design)]


def exclusion_rules(design: Design) -> str | None:
    rules = design.exclusions
    has_check = any(page.kind == "check" for page in design.pages)
    stated = {
        "failing an attention check": rules.failed_check and design.attention_checks,
        "failing a comprehension check": rules.failed_comprehension and has_check,
        f"giving fewer than {counted(rules.min_commands, 'command')}": rules.min_commands,
        f"being away from games for over {counted(rules.max_absent_minutes or 0, 'minute')}": (
            rules.max_absent_minutes
        ),
    }
    in_force = "; ".join(rule for rule, on in stated.items() if on)
    return (
        f"Exclusion rules, applied when a participant finishes: {in_force}." if in_force else None
    )


def _names(names: tuple[str, ...]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _procedure(design: Design) -> str:
    sizes = sorted({len(group.executors) for group in design.groups.values()})
    several = sizes[-1] > 1
    each = " with each executor" * several
    stages = {
        "tutorial": "a tutorial",
        "practice": f"practice games{each}",
        "ranking": "a ranking of the executors by obedience",
        "scored": counted(design.scored_games, "scored game") + each,
        "demonstration": f"{counted(design.demonstration_games, 'game')} as the executor",
    }
    executors = f"{' or '.join(map(str, sizes))} executor{'s' * several}"
    how = "under neutral labels, in an order from a Williams square"
    return sentences(
        [
            f"The design asks each participant to command {executors} in {design.game.title}, "
            f"{how if several else 'under a neutral label'}.",
            f"It has {', then '.join(stages[stage] for stage in design.stages)}.",
            "Scenarios are tied to a game's place in the schedule, not to the executor.",
        ]
    )


def _settings(design: Design) -> str:
    practice = f"{'at least ' * design.ranking}{design.practice_games}"
    settings = {
        "Executors": _names(design.executors),
        "Tutorial with a scripted partner": design.tutorial and "yes",
        "Practice games for each executor": design.practice_games and practice,
        "Scored games for each executor": design.scored_games,
        "Games as the executor": design.demonstration_games,
        "Obedience rated after a game": design.rating and "from 1 to 5",
        "Opponents": design.game.has_opponents and _names(design.opponents),
        "Briefing, for the participant and not the executor": _briefing(design),
        "The clock runs": _PACES[design.pace],
        "Autopilot in scored games": (
            design.game.has_autopilot and design.scored_games and _autopilot(design.autopilot)
        ),
        "Players are shown how a command was read": "yes" if design.read_back else "no",
        "Reaction time": _reaction_time(design),
        "Executors' replies are shown": design.replies and "yes",
        "Scenario seed": str(design.seed),
        "Primary outcome": f"`{design.primary_outcome}`",
        "Recruitment": design.recruitment,
        "Bonus for each scored game won": _bonus(design.bonus),
        "Language of the fixed texts": design.language != ENGLISH
        and f"{language_names().get(design.language)}, model-translated; commands in English",
        "Fixed texts reworded": len(design.texts),
        "Planned participants": design.target_size,
        "Planned stopping": "at that size" if has_fixed_places(design) else "by the researcher",
    }
    return markdown.table(("Setting", "Value"), [row for row in settings.items() if row[1]])


def _reaction_time(design: Design) -> str:
    """A design cannot tell what is behind a name that only its server knows."""
    if design.reaction_seconds is not None:
        return f"{design.reaction_seconds:g} s" if design.reaction_seconds else ""
    usual = f"{USUAL_REACTION_SECONDS:g} s"
    if any(path.lower().endswith(".toml") for path in design.checkpoints.values()):
        return usual
    known = {*design.checkpoints, *design.game.executors}
    others = " or ".join(f"`{name}`" for name in design.executors if name not in known)
    return others and f"{usual} if {others} is a chat model or a stateful plug-in, else none"


def _briefing(design: Design) -> str:
    met = {
        name
        for group in design.groups.values()
        for kind in (GameKind.PRACTICE, GameKind.SCORED)
        for name in opponents_met(group, kind)
    }
    briefed = tuple(sorted(filter(design.game.briefs, met)))
    return f"against {_names(briefed)}: {design.game.briefing_about}" if briefed else ""


def _bonus(bonus: Bonus) -> str:
    cap = f", up to {bonus.in_words(bonus.cap)}" if bonus.cap else ""
    return bonus.in_words(bonus.per_win) + cap if bonus.per_win else ""


def _autopilot(setting: object) -> str:
    if isinstance(setting, float):
        return f"for at most {100 * setting:g}% of the time played"
    return "off: the game waits for a command" if setting == "off" else str(setting)


def _conditions(design: Design) -> list[str]:
    if not design.conditions:
        return []
    rows = [(f"`{each.id}`", _differences(design, each) or "nothing") for each in design.conditions]
    return [
        "Conditions vary between participants. Each newcomer gets the least-filled pair of "
        "condition and order.",
        markdown.table(("Condition", "Differs from the settings above in"), rows),
    ]


def _differences(design: Design, condition: Condition) -> str:
    def stated(name: str, value: object) -> str:
        if name in ("instructions", "examples"):
            return f"its {name}"
        if name == "pace":
            return f"the clock, which runs {_PACES[str(value)]}"
        if name == "autopilot":
            value = _autopilot(value)
        if isinstance(value, bool):
            value = "on" if value else "off"
        shown = _names(value) if isinstance(value, tuple) else value
        return f"{name.replace('_', ' ')}: {shown}"

    changed = [each for each in condition.overrides.items() if each[1] != getattr(design, each[0])]
    own = [f"the page `{page.id}`" for page in design.pages if condition.id in page.only_in]
    return "; ".join([*(stated(*each) for each in changed), *own])


def _pages(design: Design) -> list[str | None]:
    pages = [
        (
            f"`{page.id}`",
            "comprehension check" if page.kind == "check" else page.kind,
            page.when.replace("_", " ")
            + (f" ({page.stage or design.executor_stages[-1]})" if page.repeats else ""),
            len(page.rows),
        )
        for page in design.all_pages
    ]
    scales = [
        (f"`{scale.id}`", _names(scale.items), _names(scale.reversed) or "none", _scoring(scale))
        for scale in design.scales
    ]
    return [
        markdown.table(("Page", "Kind", "Shown", "Items"), pages) if pages else None,
        markdown.table(("Scale", "Items", "Reversed", "Score"), scales) if scales else None,
    ]


def _scoring(scale: Scale) -> str:
    needed = "every item is answered"
    if scale.min_answered and scale.min_answered < len(scale.items):
        needed = f"at least {scale.min_answered} are answered; a missing item counts as their mean"
    return f"The {_SCORING[scale.score]}, if {needed}"
