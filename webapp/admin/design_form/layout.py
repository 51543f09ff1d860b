"""The form, from top to bottom. A field of the design that has no control here is kept as saved."""

from webapp.admin.design_form import parts
from webapp.admin.design_form.controls import Control, Section
from webapp.core.texts import ENGLISH
from webapp.play.calls import CALLS_PER_PLACE
from webapp.study.rewording import language_names
from webapp.study.waiting import USUAL_REACTION_SECONDS

_WELCOME = (
    Control("title", "Title", wide=True),
    Control(
        "consent",
        "Consent text",
        "text",
        "In Markdown. Participants read this and the title, so name no executor.",
        height=9,
    ),
    Control(
        "instructions",
        "Instructions",
        "text",
        "In Markdown, on the page after consent. Leave it empty for no such page.",
    ),
)

_EXECUTORS = (
    Control("executors", "Executors", "ticks", "2 to 8, counting your own.", source="offered"),
    Control(
        "checkpoints",
        "Your own checkpoints",
        "files",
        "One a line, as NAME = PATH on the server: a checkpoint, or a chat model's .toml file.",
        height=2,
    ),
    Control(
        "reaction_seconds",
        "Reaction time, in seconds",
        "number",
        "The game waits this long after each command, whoever plays. Empty means "
        f"{USUAL_REACTION_SECONDS:g} if an executor is slow, or else none.",
        optional=True,
        more=True,
    ),
    Control(
        "max_calls",
        "Most calls to chat models",
        "number",
        f"Empty means {CALLS_PER_PLACE} for each place.",
        optional=True,
        more=True,
    ),
    Control(
        "replies", "Show executors' replies", "tick", "Only if all of them can reply.", more=True
    ),
)

_GAMES = (
    Control("practice_games", "Practice games", "number", "With each executor, at least."),
    Control("scored_games", "Scored games", "number", "With each executor."),
    Control("pace", "Pace", "menu", menu=parts.PACES),
    Control("tutorial", "Begin with the tutorial", "tick", needs="tutorial"),
    Control("rating", "Rate obedience after each game", "tick"),
    Control("ranking", "Rank the executors", "tick"),
    Control("read_back", "Show how each command was read", "tick"),
    Control(
        "autopilot",
        "Autopilot when scored",
        hint="off, allowed, or a share of the game such as 25%.",
        needs="has_autopilot",
    ),
    Control(
        "opponents",
        "Opponents",
        "list",
        "Used in turn: raid, idle, simple, medium, medium_towers or strong. "
        "Add a soldier type as in medium:archer. Before a raid, the participant alone is briefed.",
        needs="has_opponents",
        wide=True,
    ),
    Control(
        "examples", "Example commands", "lines", "One a line, the same in every game.", height=5
    ),
    Control("seed", "Map seed", "number", "The same seed gives the same maps.", more=True),
    Control(
        "demonstration_games",
        "Games as the executor",
        "number",
        "They become training data.",
        needs="has_demonstrations",
        more=True,
    ),
    Control(
        "stage_order",
        "Order of the stages",
        "list",
        "Empty means the usual one: tutorial, practice, ranking, scored, demonstration.",
        more=True,
        wide=True,
    ),
)

_ANALYSIS = (
    Control("target_size", "Target size", "number", "Volunteers who finish and are not excluded."),
    Control("primary_outcome", "Primary outcome", "menu", menu=parts.OUTCOMES, source="outcomes"),
    parts.CONTRASTS,
    Control("exclusions.failed_check", "Exclude anyone who fails an attention check", "tick"),
    Control(
        "exclusions.failed_comprehension", "Exclude anyone who fails a comprehension check", "tick"
    ),
    Control(
        "close_at_target",
        "Close the study when it reaches its target size",
        "tick",
        "Prolific, SONA and Connect count their own places.",
    ),
    Control(
        "exclusions.min_commands",
        "Exclude below this many commands",
        "number",
        "Over the whole study, without the tutorial.",
        optional=True,
    ),
    Control(
        "exclusions.max_absent_minutes",
        "Exclude above this many minutes away",
        "number",
        "From running games. Leave empty for no limit.",
        optional=True,
    ),
)

_RECRUITMENT = (
    Control(
        "recruitment",
        "Who may start",
        "menu",
        menu={
            "open": "Anyone with the link",
            "invitation": "Holders of a single-use invitation",
            "prolific": "People sent by Prolific",
            "sona": "A university's pool, through SONA",
            "cloudresearch": "People sent by CloudResearch Connect",
            "other": "People sent by another recruiter",
        },
        wide=True,
    ),
    Control("recruiter.name", "The recruiter's name", optional=True, only=("other",)),
    Control(
        "recruiter.id_parameter",
        "The id's name in the link",
        hint="For ?pid=123, that is pid.",
        optional=True,
        only=("other",),
    ),
    Control(
        "recruiter.return_url",
        "Return URL",
        hint="SONA's client-side completion URL or Connect's redirect URL, pasted as it is. In "
        "another recruiter's, put {id} and {code} where they belong.",
        optional=True,
        only=("sona", "cloudresearch", "other"),
        wide=True,
    ),
    Control(
        "completion_codes.completed", "Code when completed", hint="Optional, except with Prolific."
    ),
    Control("completion_codes.no_consent", "Code for no consent"),
    Control("completion_codes.failed_check", "Code for a failed check"),
)

_BONUS = (
    Control(
        "bonus.per_win", "Bonus for each win", "number", "Empty means no bonus.", optional=True
    ),
    Control("bonus.cap", "At most, in all", "number", "Empty means no limit.", optional=True),
    Control("bonus.currency", "Currency", hint="Such as £, $, € or CHF.", optional=True),
)

_LANGUAGE = (
    Control(
        "language",
        "Participants' language",
        "menu",
        "Saving also translates the usual consent text and exit questions. What you wrote stays as "
        "it is, and commands stay in English.",
        menu={
            code: name if code == ENGLISH else f"{name} (model-translated)"
            for code, name in language_names().items()
        },
        wide=True,
    ),
    parts.TEXTS,
)

SECTIONS = (
    Section("welcome", "Welcome", _WELCOME),
    Section("executors", "Executors", _EXECUTORS),
    Section("games", "Games", _GAMES),
    Section(
        "conditions",
        "Conditions",
        (parts.CONDITIONS,),
        "Each participant is put in one group. Whatever a group leaves empty is as in the study.",
    ),
    Section(
        "pages",
        "Pages",
        (parts.PAGES,),
        "Instructions, questionnaires and checks. Those at the same moment come in this order.",
    ),
    Section("pictures", "Pictures", ()),
    Section("questions", "Exit questions", (parts.QUESTIONS,), "Asked on the study's last form."),
    Section(
        "scales",
        "Scales",
        (parts.SCALES,),
        "A scale turns answers into one score, which can be an outcome. Write its questions first.",
    ),
    Section("analysis", "Analysis", _ANALYSIS),
    Section("recruitment", "Recruitment", _RECRUITMENT),
    Section(
        "bonus",
        "Bonus",
        _BONUS,
        "For scored games that a finisher wins. The rule joins the consent text, and Recruit lists "
        "what you owe.",
    ),
    Section("language", "Language", _LANGUAGE),
)

CONTROLS = tuple(control for section in SECTIONS for control in section.controls)
