"""The two BabyAI executors on disk.

A checkpoint that has been taught free wording has a `vocabulary` in its record, and carries all
that it needs to read. One without knows only the words of the 162 tasks.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from torch import nn

from agent.cerlla.baseline import LanguageDQN
from agent.cerlla.composition import Skills
from agent.cerlla.examples import Example, Examples
from agent.cerlla.executors import BaselineExecutor, CerllaExecutor
from agent.cerlla.expressions import SYMBOLS, parse, spell
from agent.cerlla.reading.readers import TaskWordsReader, WordingReader
from agent.cerlla.reading.screen import Screen
from agent.cerlla.reading.tagger import Tagger
from agent.cerlla.reading.vocabulary import Vocabulary, english
from agent.cerlla.values import WorldValues
from agent.cerlla.worded_baseline import WordedDQN
from agent.policy.weight_file import CheckpointError, WeightFile, read_weights, write_weights
from game_server.babyai.game import RULES_VERSION
from game_server.babyai.tasks import ATTRIBUTES

GAME = "babyai"


def save_cerlla(
    skills: Skills,
    examples: Examples,
    path: Path,
    training: dict[str, Any],
    reader: WordingReader | None = None,
) -> None:
    parser: dict[str, object] = {
        "attributes": skills.attributes,
        "examples": {each.instruction: spell(each.expression) for each in examples.all},
    }
    network: nn.Module = skills.values
    facts = {"training": training, "parser": parser}
    if reader:
        network = nn.ModuleDict(
            {"skills": network, "screen": reader.screen, "tagger": reader.tagger}
        )
        parser["names"], facts["vocabulary"] = reader.tagger.names, _word_lists(reader.screen)
    write_weights(network, path, GAME, RULES_VERSION, **facts)


def save_baseline(network: LanguageDQN, path: Path, training: dict[str, Any]) -> None:
    write_weights(network, path, GAME, RULES_VERSION, training=training)


def save_worded_baseline(network: WordedDQN, path: Path, training: dict[str, Any]) -> None:
    words = _word_lists(network.screen)
    write_weights(network, path, GAME, RULES_VERSION, training=training, vocabulary=words)


def load_babyai(path: Path) -> CerllaExecutor | BaselineExecutor:
    file = read_weights(path, GAME, RULES_VERSION)
    if "parser" not in file.record:
        return BaselineExecutor(_baseline(file), file.sha256)
    skills, examples = _cerlla(file)
    if "vocabulary" not in file.record:
        return CerllaExecutor(skills, TaskWordsReader(examples), file.sha256)
    _part(file, "screen").fill(screen := _new_screen(file))
    with _checking(file, "parser"):
        names = dict(file.record["parser"]["names"])
        if not set(names.values()) <= set(range(SYMBOLS)):
            raise ValueError
    _part(file, "tagger").fill(tagger := Tagger(screen.vocabulary, names, skills.valued_goals()))
    return CerllaExecutor(skills, WordingReader(screen, tagger), file.sha256)


def load_cerlla(path: Path) -> tuple[Skills, Examples]:
    return _cerlla(read_weights(path, GAME, RULES_VERSION))


def load_values(path: Path) -> WorldValues:
    return _values(read_weights(path, GAME, RULES_VERSION))


def load_baseline(path: Path) -> LanguageDQN | WordedDQN:
    return _baseline(read_weights(path, GAME, RULES_VERSION))


def _values(file: WeightFile) -> WorldValues:
    (_part(file, "skills") if "vocabulary" in file.record else file).fill(values := WorldValues())
    return values


def _cerlla(file: WeightFile) -> tuple[Skills, Examples]:
    values = _values(file)
    with _checking(file, "parser"):
        attributes = tuple(file.record["parser"]["attributes"])
        stored = {text: parse(e) for text, e in file.record["parser"]["examples"].items()}
        if sorted(attributes) != list(range(len(ATTRIBUTES))) or None in stored.values():
            raise ValueError
    examples = Examples(Example(text, e) for text, e in stored.items() if e is not None)
    return Skills(values, attributes), examples


def _baseline(file: WeightFile) -> LanguageDQN | WordedDQN:
    network = WordedDQN(_new_screen(file)) if "vocabulary" in file.record else LanguageDQN()
    file.fill(network)
    return network


def _new_screen(file: WeightFile) -> Screen:
    english()  # slow to load, which would cost the first player a decision
    with _checking(file, "vocabulary"):
        lists = file.record["vocabulary"]
        vocabulary = Vocabulary(lists["trained"].split(), lists["others"].split())
        return Screen(vocabulary, lists["names"].split(), lists["ambiguous"].split())


def _word_lists(screen: Screen) -> dict[str, Any]:
    vocabulary = screen.vocabulary
    lists = {
        "trained": vocabulary.trained,
        "others": vocabulary.others,
        "names": sorted(screen.names),
        "ambiguous": sorted(screen.ambiguous),
    }
    return {name: " ".join(words) for name, words in lists.items()}


def _part(file: WeightFile, name: str) -> WeightFile:
    prefix = f"{name}."
    own = {key.removeprefix(prefix): t for key, t in file.tensors.items() if key.startswith(prefix)}
    return file._replace(tensors=own)


@contextmanager
def _checking(file: WeightFile, part: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise CheckpointError(f"{file.path}: checkpoint's {part} is damaged") from error
