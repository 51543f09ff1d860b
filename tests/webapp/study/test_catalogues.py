"""Every text that is marked in the code has a translation. `make texts` adds the new ones."""

import re

import pytest
from babel.messages.frontend import CommandLineInterface
from babel.messages.pofile import read_po

from game_server.minirts.game import GivenOrder
from tests.conftest import ROOT
from webapp.core.texts import PLACEHOLDER, catalogue, languages, translate_filled
from webapp.games.minirts.order_texts import ORDER_TEXTS


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    found = tmp_path_factory.mktemp("texts") / "texts.pot"
    options = ["-F", ROOT / "pyproject.toml", "-o", found, ROOT]
    CommandLineInterface().run(["pybabel", "-q", "extract", *map(str, options)])
    with found.open("rb") as file:
        return {message.id for message in read_po(file) if message.id}


def marks(text):
    return sorted(PLACEHOLDER.findall(text)), re.findall(r"\]\(\{\w+\}\)|\*\*", text)


@pytest.mark.parametrize("language", languages()[1:])
def test_a_catalogue_has_every_marked_text_and_no_other_with_the_same_marks(marked, language):
    translations = catalogue(language)
    assert marked - translations.keys() == set(), f"translate these in {language}.po"
    assert translations.keys() - marked == set(), "run `make texts`"
    assert [text for text, said in translations.items() if marks(text) != marks(said)] == []


@pytest.mark.parametrize("kind", ["gather", "attack", "build", "train", "move", "stop"])
@pytest.mark.parametrize("types", [("peasant",), ("peasant", "archer", "archer")])
def test_every_line_of_the_log_has_a_text(kind, types):
    order = GivenOrder(kind, tuple(range(len(types))), types, what="dragon", cell=(1, 30))
    assert translate_filled(order.describe(), dict.fromkeys(ORDER_TEXTS, "found")) == "found"
