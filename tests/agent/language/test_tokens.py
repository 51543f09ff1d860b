import zlib

import pytest

from agent.language.tokens import BUCKETS, MARKS, MAX_WORDS, tokenise, words


@pytest.mark.parametrize(
    "text",
    [
        "don't build 3 archers",
        "  DON'T   Build\t3 archers!!! ",
        "don’t build 3archers.",
        "don´t, build: 3_archers?",
        "ｄｏｎ＇ｔ　ｂｕｉｌｄ　３　ａｒｃｈｅｒｓ",
        "dont BUİLD 3 árch\u200bers 🙂",
        "dont buıld 3 a\u0301rchers",
    ],
)
def test_case_spacing_and_punctuation_do_not_change_the_words(text):
    assert words(text) == ["dont", "build", "3", "archers"]


def test_run_together_words_are_left_for_the_network():
    assert words("buildarchers x3") == ["buildarchers", "x", "3"]


def test_a_word_is_itself_and_its_two_to_four_grams():
    grams = ["<cav>", "<c", "ca", "av", "v>", "<ca", "cav", "av>", "<cav", "cav>"]
    assert tokenise(["Cav"]).pieces.tolist() == [zlib.crc32(g.encode()) % BUCKETS for g in grams]


def test_a_batch_is_its_texts_end_to_end():
    texts = ["a cav", "?!", "go"]
    batch = tokenise(texts)
    assert batch.lengths.tolist() == [2, 1, 1]
    assert batch.offsets.tolist() == [0, 3, 13, 14]
    assert batch.pieces.tolist() == [i for text in texts for i in tokenise([text]).pieces]
    assert all(array.flags.writeable for array in batch)


def test_an_empty_batch_gives_empty_arrays():
    assert [len(array) for array in tokenise([])] == [0] * 5


def test_long_input_is_cut():
    assert tokenise(["go " * 500]).lengths.tolist() == [MAX_WORDS]
    assert len(tokenise(["z" * 100_000]).pieces) < 200


def test_a_lone_surrogate_is_no_word():
    assert tokenise(["go \ud800"]).lengths.tolist() == [1]


def test_punctuation_is_flagged_on_the_word_before_it():
    marks = tokenise(["...stop, north-east\uff1f! go"]).marks
    kinds = ["".join(kind[0] for kind, on in zip(MARKS, row, strict=True) if on) for row in marks]
    assert kinds == [", ", "-", ".? ", " "]
