import random
from collections import defaultdict
from functools import reduce
from itertools import product
from operator import or_

import pytest

from agent.language.grammar import (
    MAX_CHARACTERS,
    phrase,
    phrase_by_purpose,
    phrase_corrected,
    phrase_in_parts,
    plain,
)
from agent.language.meaning import MAX_COUNT, Clause, Condition, Place, Verb, When, Who
from agent.language.random_plans import THEN, WITH, random_meaning, random_plan
from agent.language.vocabulary import recognises
from game_server.minirts.rules import BUILDINGS, SOLDIERS, UnitType

PEASANT, ARCHER, DRAGON = UnitType.PEASANT, UnitType.ARCHER, UnitType.DRAGON
MOBILE = (PEASANT, *SOLDIERS)
COUNTS = range(1, MAX_COUNT + 1)
PLACES = list(Place)[: Place.NEAR]
UNKNOWN = (Clause(Verb.UNKNOWN),)
CHAT = (Clause(Verb.CHAT),)


def every_clause():
    subjects = [{}]
    subjects += [{"who": Who.ALL, "who_type": kind} for kind in (None, *MOBILE)]
    subjects += [
        {"who": Who.COUNT, "who_type": kind, "count": n}
        for kind, n in product((None, *MOBILE), COUNTS)
    ]
    scouts = [{}] + [s for s in subjects if s.get("count") in (1, 2) and s["who_type"] is not None]
    miners = [s for s in subjects if s.get("who_type") is PEASANT]
    miners.append({"who": Who.IDLE, "who_type": PEASANT})
    sites = [place for place in PLACES if place != Place.ENEMY_BASE]
    targets = (None, *MOBILE, *BUILDINGS)
    for what, n in product((None, *MOBILE), (0, *COUNTS)):
        yield Clause(Verb.TRAIN, what, n)
    for what, n, place in product(BUILDINGS, (1, 2, 3), sites):
        yield Clause(Verb.BUILD, what, n, place=place)
    for subject, place in product(scouts, PLACES[: Place.CENTRE]):
        yield Clause(Verb.SCOUT, place=place, **subject)
    for subject in subjects:
        yield from (Clause(Verb.MOVE, place=place, **subject) for place in PLACES[1:])
        yield from (Clause(Verb.ATTACK, what, **subject) for what in targets)
        yield from (Clause(verb, **subject) for verb in (Verb.DEFEND, Verb.RETREAT, Verb.STOP))
    yield from (Clause(Verb.MINE, **subject) for subject in miners)
    yield from (Clause(Verb.TRAIN_OTHER, what) for what in SOLDIERS)
    yield from (Clause(Verb.NO_MAKE, what) for what in targets)
    yield from (Clause(Verb.NO_ATTACK), Clause(Verb.AGAIN))


CLAUSES = list(every_clause())


def canonical(meaning):
    """Soldiers but no archers is the same request as anything but archers."""
    match meaning:
        case (Clause(Verb.TRAIN, None, 0), Clause(Verb.NO_MAKE, what)) if what in SOLDIERS:
            return (Clause(Verb.TRAIN_OTHER, what),)
    return meaning


def phrasings(*clauses, samples=1500, noise=False):
    rng = random.Random(0)
    return [phrase(clauses, rng, noise).rstrip(".!") for _ in range(samples)]


def is_drawn(text, meaning):
    rng = random.Random(0)
    return any(phrase(tuple(meaning), rng, noise=False) == text for _ in range(20_000))


@pytest.fixture(scope="module")
def worded():
    """Mostly one or two parts, as short texts are the likeliest to clash."""
    rng = random.Random(0)
    meanings = [random_meaning(rng, plans=0.2) for _ in range(18_000)]
    meanings += [random_plan(rng, parts=2) for _ in range(7_000)]
    return [(meaning, phrase_in_parts(meaning, rng, noise=False)) for meaning in meanings]


def text_of(pieces):
    return " ".join(word for word, _ in pieces)


def test_no_phrasing_fits_two_meanings(worded):
    readings = defaultdict(set)
    for meaning, pieces in worded:
        readings[text_of(pieces).rstrip(".!")].add(canonical(meaning))
    assert {text: found for text, found in readings.items() if len(found) > 1} == {}


def test_every_part_has_words_and_no_word_has_markup(worded):
    for meaning, pieces in worded:
        assert reduce(or_, (mask for _, mask in pieces)) == (1 << len(meaning)) - 1, pieces
        assert all(word.split() == [word] for word, _ in pieces)
        assert set(text_of(pieces)).isdisjoint("<[]{}|*$@_#§"), pieces


def test_plans_of_five_parts_fit_the_command_box():
    rng = random.Random(0)
    texts = [phrase(random_plan(rng, parts=5), rng) for _ in range(1500)]
    assert max(map(len, texts)) <= MAX_CHARACTERS


def test_masks_follow_the_parts_when_they_are_said_in_reverse():
    plan = Clause(Verb.TRAIN, DRAGON, 3), Clause(Verb.BUILD, UnitType.STABLE, 1, start=THEN)
    rng, orders = random.Random(0), set()
    for _ in range(500):
        pieces = phrase_in_parts(plan, rng, noise=False)
        nouns = tuple(piece for piece in pieces if piece[0] in ("dragons", "stable"))
        if len(nouns) == 2 and all(mask for _, mask in nouns):
            orders.add(nouns)
    assert {(("dragons", 1), ("stable", 2)), (("stable", 2), ("dragons", 1))} <= orders


def test_strangers_are_unknown_things_unless_the_game_has_them():
    rng = random.Random(0)

    def texts(meaning, stranger):
        return {text_of(phrase_in_parts(meaning, rng, False, [stranger])) for _ in range(3000)}

    assert "build a trombone" in texts(UNKNOWN, "trombone")
    assert "build a tower" not in texts(UNKNOWN, "tower")
    assert not any("trombone" in text for text in texts((Clause(Verb.TRAIN, ARCHER),), "trombone"))


def test_every_clause_has_its_own_plain_wording():
    assert len({plain((clause,)) for clause in CLAUSES}) == len(CLAUSES)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("attack", [Clause(Verb.ATTACK)]),
        ("retreat", [Clause(Verb.RETREAT)]),
        ("mine", [Clause(Verb.MINE, who=Who.ALL, who_type=PEASANT)]),
        ("build spearmen", [Clause(Verb.TRAIN, UnitType.SPEARMAN)]),
        ("build cavalry", [Clause(Verb.TRAIN, UnitType.CAVALRY)]),
        ("build an archer", [Clause(Verb.TRAIN, ARCHER, 1)]),
        ("build three archers", [Clause(Verb.TRAIN, ARCHER, 3)]),
        ("build a workshop", [Clause(Verb.BUILD, UnitType.WORKSHOP, 1)]),
        ("build peasants and don't attack", [Clause(Verb.TRAIN, PEASANT), Clause(Verb.NO_ATTACK)]),
        (
            "move all archers north and attack with the army",
            [
                Clause(Verb.MOVE, who=Who.ALL, who_type=ARCHER, place=Place.NORTH),
                Clause(Verb.ATTACK),
            ],
        ),
    ],
)
def test_plain_wording(text, meaning):
    assert plain(tuple(meaning)) == text


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("send all peasant to mine", [Clause(Verb.MINE, who=Who.ALL, who_type=PEASANT)]),
        ("fall back", [Clause(Verb.RETREAT)]),
        ("archers", [Clause(Verb.TRAIN, ARCHER)]),
        ("build dragon", [Clause(Verb.TRAIN, DRAGON, 1)]),
        ("3 cav", [Clause(Verb.TRAIN, UnitType.CAVALRY, 3)]),
        ("build a barracks", [Clause(Verb.BUILD, UnitType.BARRACK, 1)]),
        ("expand", [Clause(Verb.BUILD, UnitType.TOWN_HALL, 1)]),
        ("stop mining", [Clause(Verb.STOP, who=Who.ALL, who_type=PEASANT)]),
        (
            "build 2 archers and a dragon",
            [Clause(Verb.TRAIN, ARCHER, 2), Clause(Verb.TRAIN, DRAGON, 1)],
        ),
    ],
)
def test_everyday_wordings_are_drawn(text, meaning):
    assert is_drawn(text, meaning)


ATTACK = Clause(Verb.ATTACK)
ATTACKED = Condition(When.ATTACKED)
NORTH = Clause(Verb.MOVE, place=Place.NORTH)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("make 10 peasants", [Clause(Verb.TRAIN, PEASANT, 10)]),
        ("peasants until we have 6", [Clause(Verb.TRAIN, PEASANT, 6, total=True)]),
        ("get to 6 workers", [Clause(Verb.TRAIN, PEASANT, 6, total=True)]),
        (
            "attack with everyone except the archers",
            [Clause(Verb.ATTACK, who=Who.ALL, spared=ARCHER)],
        ),
        ("don't send the archers", [Clause(Verb.NO_ATTACK, who=Who.ALL, who_type=ARCHER)]),
        ("no, stop", [Clause(Verb.CANCEL)]),
        ("spread out", [Clause(Verb.SPREAD_OUT)]),
        ("group up", [Clause(Verb.GROUP_UP)]),
        ("air defense", [Clause(Verb.TRAIN, ARCHER)]),
        ("you decide", [Clause(Verb.HAND_OVER)]),
        ("go north and back", [NORTH, Clause(Verb.RETREAT, start=THEN)]),
        ("go north and attack", [NORTH, Clause(Verb.ATTACK, start=THEN)]),
    ],
)
def test_wordings_of_plans_are_drawn(text, meaning):
    assert is_drawn(text, meaning)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("archers attack", [Clause(Verb.TRAIN, ARCHER), ATTACK]),
        ("build archers attack", [Clause(Verb.TRAIN, ARCHER), ATTACK]),
        ("attack archers", [ATTACK, Clause(Verb.TRAIN, ARCHER)]),
        ("stop attack", [Clause(Verb.STOP), ATTACK]),
    ],
)
def test_parts_do_not_run_together_into_another_command(text, meaning):
    assert text not in phrasings(*meaning, samples=4000)


def test_a_condition_that_two_parts_share_comes_first():
    plan = Clause(Verb.TRAIN, DRAGON, start=ATTACKED), Clause(Verb.RETREAT, start=WITH)
    texts = [text for text in phrasings(*plan) if "attacked" in text and "dragons" in text]
    assert len(texts) > 20
    assert all(text.index("attacked") < text.rindex("dragons") for text in texts)


def test_wording_is_varied_while_short_forms_stay_common():
    texts = phrasings(ATTACK)
    assert len(set(texts)) > len(texts) / 2
    assert 0.3 < sum(len(text.split()) <= 3 for text in texts) / len(texts) < 0.6


def test_noise_brings_unseen_words_to_a_minority_of_texts():
    clause = Clause(Verb.TRAIN, ARCHER, 3)
    seen = set(" ".join(phrasings(clause, samples=8000)).split())
    noisy = phrasings(clause, noise=True)
    assert 0.15 < sum(not seen.issuperset(text.split()) for text in noisy) / len(noisy) < 0.45


def test_a_seed_fixes_the_phrasings():
    assert phrasings(*CHAT, noise=True) == phrasings(*CHAT, noise=True)


def test_plain_commands_are_recognised():
    assert [text for c in CLAUSES if not recognises(text := plain((c,)))] == []


def test_a_purpose_can_stand_for_the_type():
    rng, plan = random.Random(0), (Clause(Verb.TRAIN, ARCHER), Clause(Verb.SCOUT))
    texts = [phrase_by_purpose(meaning, rng) for meaning in (plan, plan[:1]) * 100]
    assert not any("archer" in text for text in texts)
    assert any("against" in text and "dragons" in text for text in texts)


def test_a_corrected_line_ends_with_what_is_meant():
    rng = random.Random(0)
    texts = [phrase_corrected((Clause(Verb.TRAIN, DRAGON),), rng) for _ in range(300)]
    both = [text for text in texts if "archers" in text and "dragons" in text]
    assert both
    assert all(text.index("archers") < text.rindex("dragons") for text in both)
    with pytest.raises(ValueError, match="no slip fits"):
        phrase_corrected(CHAT, rng)
