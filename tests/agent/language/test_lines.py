from random import Random

from agent.evaluation.phrasings import SETS, read_phrasings
from agent.language.lines import Line, fill, written_lines
from agent.language.meaning import Verb
from agent.language.random_plans import is_held_out
from agent.language.tokens import words
from game_server.minirts.rules import MAX_PARTS, UnitType


def test_a_slot_has_the_same_value_in_the_meaning_and_in_the_text():
    line = Line("move place=D + move place=D2 start=after:T", "{D}, wait {T} seconds, {D2}")
    for seed in range(40):
        (first, second), text = fill(line, Random(seed))
        said = words(text)
        assert [said[0], said[-1]] == [first.place.name.lower(), second.place.name.lower()]
        assert first.place != second.place
        assert not said[2].isdigit() or int(said[2]) == second.start.amount


def test_the_article_fits_the_noun_that_fills_a_slot():
    filled = [fill(Line("train what=S count=1", "a {S}"), Random(seed)) for seed in range(200)]
    assert {"an archer", "a dragon"} <= {text for _, text in filled}
    assert all(text != "a archer" for _, text in filled)
    assert {plan[0].what for plan, text in filled if text == "an archer"} == {UnitType.ARCHER}


def test_every_line_gives_a_plan_and_none_is_held_out():
    measured = {tuple(words(each.text)) for name in SETS for each in read_phrasings(name)}
    rng, verbs = Random(0), set()
    for line in written_lines():
        meaning, text = fill(line, rng)
        assert 0 < len(meaning) <= MAX_PARTS and "{" not in text, line
        assert not is_held_out(meaning) and tuple(words(line.text)) not in measured, line
        verbs |= {clause.verb for clause in meaning}
    assert verbs == set(Verb)
