"""A study's language, and its own words for fixed texts."""

import html
import json
import re

import pytest

from tests.webapp.admin.design_page import DesignPage
from tests.webapp.admin.test_designing import stored
from tests.webapp.visitors import Visitor, rows
from webapp.core.refusal import Refusal
from webapp.core.texts import catalogue, translate_filled
from webapp.storage.models import Answer
from webapp.study.design import Design, parse_design

ROBOTS = {"original": "Executor {letter}", "instead": "Robot {letter}"}


def shown(visitor):
    """The page without the catalogue that its scripts are given."""
    return html.unescape(re.sub(r"<script.*?</script>", "", visitor.text, flags=re.DOTALL))


def test_a_spanish_study_is_spanish_from_consent_to_its_errors_and_others_are_not(
    server, researcher
):
    bonus = {"per_win": 0.5, "currency": "€"}
    slug = researcher.new_study(language="es", texts=[ROBOTS], bonus=bonus)
    visitor = Visitor(server, slug)
    for words in ('lang="es"', "<strong>Qué guardamos.", "comandos en inglés", "recibirás 0,50 €"):
        assert words in shown(visitor)
    assert 'lang="en"' in Visitor(server, researcher.new_study()).text

    assert "te hace Robot A. " in shown(visitor.go_to("game"))
    assert "Los comandos son en inglés." in shown(visitor)
    replay = f"{server.url}/replay/{visitor.page.game_id}"
    visitor.go_to("rating")
    assert 'lang="es"' in visitor.http.get(replay).text
    assert 'lang="en"' in researcher.http.get(replay).text
    assert "Elige una valoración de 1 a 5." in shown(visitor.submit("rating", obedience="9"))
    assert "Volver al estudio" in shown(visitor.submit("rating", csrf_token="old"))

    visitor.open().go_to("questions")
    visitor.submit("answers", **{"answer.strategy_experience": "Nunca", "answer.enjoyment": "4"})
    assert "Tu bonificación es de <b>0,00 €</b>" in shown(visitor)
    own = Answer.participant_id == visitor.record.id
    (answer,) = rows(server, Answer, own, Answer.question == "enjoyment")
    assert (answer.wording[:7], answer.choices) == ("¿Cuánto", "1: Nada\n5: Muchísimo")


def test_a_researchers_words_stay_text_in_the_page_and_for_its_scripts(server, researcher):
    words = '</script><i onclick="x">100% [go](javascript:x) **now**'
    slug = researcher.new_study(texts=[{"original": "Start the study", "instead": words}])
    page = Visitor(server, slug).text
    assert "&lt;i onclick=&#34;x&#34;&gt;100% [go](javascript:x) <b>now</b></button>" in page
    assert json.loads(re.search('id="wording">(.*?)</script>', page)[1]) == {
        "Start the study": words
    }


def test_changing_the_language_on_the_form_translates_only_what_was_not_edited(server, researcher):
    page = DesignPage(researcher, researcher.new_study("draft"))
    english = {"consent": "Our own words.\n\n" + page["consent"], "questions.2.text": "Fun?"}
    page = page.send(english)
    before = stored(server, page.slug).design
    page = page.send({"language": "es"})
    assert re.match(r"Our own words\.\s+Jugarás.*Qué guardamos", page["consent"], re.DOTALL)
    assert (page["questions.1.options"][:5], page["questions.2.text"]) == ("Nunca", "Fun?")
    page.send({"language": "en"})
    assert stored(server, page.slug).design == before


def test_the_form_lists_the_texts_and_marks_a_wrong_one_at_its_field(researcher):
    page = DesignPage(researcher, researcher.new_study("draft")).send(edit="add texts 1")
    assert '<option value="Start the study">' in page.response.text
    page = page.send({"texts.1.original": "Start study", "texts.1.instead": "Go"})
    assert (page.invalid, page["texts.1.instead"]) == ("texts.1.original", "Go")
    assert page.fault.endswith("The nearest is: Start the study")


@pytest.mark.parametrize("name", ["es", " ES ", "es-MX", "Spanish", "español"])
@pytest.mark.parametrize("original", ["That's fine", "that’s fine.", "No pasa nada"])
def test_a_language_and_a_text_may_be_named_as_people_would(name, original):
    texts = [{"original": original, "instead": "Vale"}]
    design = parse_design({"title": "T", "language": name, "texts": texts})
    assert (design.language, design.say("That's fine")) == ("es", "Vale")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"language": "Klingon"}, "language: should be 'en' (English) or 'es' (Spanish)"),
        ({"texts": [ROBOTS, ROBOTS]}, "texts.2.original: this text is already reworded"),
        (
            {"texts": [ROBOTS | {"instead": "{name}"}]},
            "texts.1.instead: the original has no {name}",
        ),
        ({"texts": [{"original": "Never", "instead": "No"}]}, "texts.1.original: change this in"),
    ],
)
def test_words_that_would_never_show_are_refused(fields, message):
    with pytest.raises(Refusal, match=f"^{re.escape(message)}"):
        parse_design({"title": "T"} | fields)


def test_a_stored_design_still_opens_when_its_original_has_gone():
    design = Design(title="T", texts=[{"original": "Gone with a release", "instead": "x"}])
    assert design.say("Start the study") == "Start the study"


def test_a_text_with_its_values_filled_in_is_recognised():
    english = "Your network has reached its 1,000 sign-ups for this hour. Come back later."
    assert "límite de 1,000 inscripciones en" in translate_filled(english, catalogue("es"))
    assert translate_filled("Nothing like any text", catalogue("es")) == "Nothing like any text"
