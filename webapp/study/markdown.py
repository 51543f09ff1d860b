"""A researcher's Markdown. HTML in it shows as text, and its pictures are the study's own."""

import re
from collections.abc import Callable, Iterator
from typing import Annotated
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from pydantic import AfterValidator, Field

from webapp.study.fields import Storable

PICTURE_FILE = re.compile(r"[\w ()-][\w .()-]{0,79}\.(png|jpe?g|gif|webp)", re.IGNORECASE)

_parser = MarkdownIt("js-default")  # this preset escapes HTML and refuses script links


def render(text: str, picture_url: Callable[[str], str] | None = None) -> Markup:
    """`picture_url` gives the address for a picture's name."""
    tokens = _parser.parse(text)
    if picture_url:
        for image in _images(tokens):
            image.attrs["src"] = picture_url(picture_name(_source(image)))
    for token in tokens:
        if token.level == 0 and token.nesting == 1:
            token.attrs["dir"] = "auto"
        if style := token.attrs.pop("style", None):  # a cell's, which the security policy blocks
            token.attrs["align"] = str(style).removeprefix("text-align:")
    html = _parser.renderer.render(tokens, _parser.options, {})
    # A wide table scrolls by itself. The text's own "<" is escaped, so these are real tags.
    html = html.replace("<table", '<div class="table-scroll" tabindex="0" dir="auto"><table')
    return Markup(html.replace('<table dir="auto"', "<table").replace("</table>", "</table></div>"))


def picture_paths(text: str) -> list[str]:
    """As written, such as `figures/Map.png`."""
    return [_source(image) for image in _images(_parser.parse(text))] if "![" in text else []


def picture_name(path: str) -> str:
    """A study's pictures have no folders, and letter case does not matter."""
    return re.split(r"[/\\]", path)[-1].lower()


def _images(tokens: list[Token]) -> Iterator[Token]:
    return (child for token in tokens for child in token.children or () if child.type == "image")


def _source(image: Token) -> str:
    return unquote(str(image.attrs["src"])).replace("\\", "/")


def _own_pictures(text: str) -> str:
    for path in picture_paths(text):
        if "//" in path or path.startswith("data:"):
            raise ValueError(
                f"{path[:60]!r} is not a file's name. Upload the picture, and write ![Map](map.png)"
            )
        if not PICTURE_FILE.fullmatch(picture_name(path)):
            raise ValueError(f"{path[:60]!r} is not the name of a PNG, JPEG, GIF or WebP picture")
    return text


Markdown = Annotated[str, Field(max_length=20_000), Storable, AfterValidator(_own_pictures)]
