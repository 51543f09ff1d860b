"""What menus and ticks offer where that depends on the game or on the rest of the form."""

from webapp.admin.design_form.controls import Source, Typed
from webapp.admin.design_form.typed import all_rows, named_files
from webapp.core.texts import catalogue, known_texts
from webapp.games.spec import GameSpec
from webapp.study.defaults import usual_texts


def choices(typed: Typed, game: GameSpec) -> dict[Source, dict[str, str]]:
    """Each name, with any words that help to recognise it."""
    own = [name for name, _ in named_files(typed["checkpoints"])]
    scorable = (
        row
        for control, row, owner in all_rows(typed)
        if row.get("kind") in ("scale", "slider", "number")
        or (control.name == "items" and owner.get("kind") == "grid")
    )
    own_fields, said = set(usual_texts(game)), catalogue(typed["language"])
    about = {name: choice.about for name, choice in game.executors.items()}
    return {
        "texts": {text: said.get(text, "") for text in known_texts() if text not in own_fields},
        "offered": {name: about.get(name, "") for name in game.executor_names()},
        "executors": dict.fromkeys([*typed["executors"], *own], ""),
        "conditions": dict.fromkeys(map(_id, typed["conditions"]), ""),
        "outcomes": dict.fromkeys(map(_id, typed["scales"]), ""),
        "items": {_id(row): row.get("text", "") for row in scorable},
    }


def _id(row: Typed) -> str:
    return str(row.get("id", "")).strip().lower()
