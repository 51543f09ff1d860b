"""The language of a request: English, unless its study names another or rewords a text."""

import re
from collections.abc import Mapping
from typing import Any, Self

import flask_babel
from flask import Flask, g
from markupsafe import Markup, escape

from webapp.core.texts import ENGLISH, fill, translate_filled, wording_of


class _Wording(flask_babel.Domain):  # type: ignore[misc]
    """A catalogue with one study's own texts laid over it."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        super().__init__()
        self.texts = texts

    def get_translations(self) -> Self:
        return self

    def ugettext(self, message: str) -> str:
        return self.texts.get(message, message)


def init_language(app: Flask) -> None:
    flask_babel.Babel(app, configure_jinja=False, locale_selector=lambda: g.get("language"))
    app.jinja_env.globals.update(
        _=_as_html, translated=translated, language=flask_babel.get_locale, wording=_texts
    )


def speak_as(design: Mapping[str, Any]) -> None:
    """Use this study's language and wording for the rest of the request."""
    g.language = design.get("language", ENGLISH)
    flask_babel.refresh()
    _Wording(wording_of(design)).as_default()


def _(text: str, /, **values: object) -> str:
    """In this request's language. Outside a request, that is English."""
    return fill(flask_babel.gettext(text), values)


def translated(english: str) -> str:
    """For a text that `N_` made, or that was stored."""
    return translate_filled(english, _texts())


def _texts() -> Mapping[str, str]:
    domain = flask_babel.get_domain()
    return domain.texts if isinstance(domain, _Wording) else {}


def _as_html(text: str, /, **values: object) -> Markup:
    """Bold and links first, then the escaped values. A link's URL can only come from a value."""
    html = re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", str(escape(flask_babel.gettext(text))))
    html = re.sub(r"\[([^\[\]]+)\]\((\{[a-z_]*url\})\)", r'<a href="\2">\1</a>', html)
    return Markup(fill(html, {name: escape(value) for name, value in values.items()}))
