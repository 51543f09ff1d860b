"""Teaching free wording to a trained CERLLA and a trained baseline, from the same sentences."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from agent.cerlla.checkpoints import load_baseline, load_cerlla, save_cerlla, save_worded_baseline
from agent.cerlla.composition import Skills
from agent.cerlla.examples import Example, Examples
from agent.cerlla.parsing import ROLLOUTS, TaskSearch
from agent.cerlla.proposers import CANDIDATES
from agent.cerlla.reading.readers import WordingReader
from agent.cerlla.reading.screen import Screen
from agent.cerlla.reading.tagger import AMBIGUOUS_SHARE, Tagger, learn_names
from agent.cerlla.reading.vectors import Vectors, build_vocabulary
from agent.cerlla.reading.vocabulary import Vocabulary, tokens
from agent.cerlla.worded_baseline import WordedDQN
from agent.cerlla.wording.training_set import WordedTask, draw
from agent.policy.weight_file import training_record
from game_server.babyai.tasks import TASKS

MIN_OCCURRENCES = 6  # for a word to get a vector of its own
SCREEN_UPDATES = 2500
PASSES = 4
PASS_UPDATES = 300  # of the tagger, before each pass over the tasks
FINAL_UPDATES = 3000
STAGES = (3, 12, ROLLOUTS)  # fewer early stops than in parsing.py: less CPU, but more steps
SETTLED = 1  # a task's search ends at this many failures in 100, which navigation explains
TEMPERATURE = 3  # flattens the tagger's chances, so that its candidates differ

Report = Callable[[str], None]


def teach(
    source: Path, out: Path, vectors: Vectors, seed: int, report: Report, scale: float = 1
) -> list[Path]:
    """Read both checkpoints in `source`, and write them to `out`. `scale` sets the work done."""
    names = ("cerlla.safetensors", "dqn.safetensors")
    skills, examples = load_cerlla(source / names[0])
    before = load_baseline(source / names[1])
    records = [training_record(source / name) for name in names]
    out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(seed)
    rng, started = np.random.default_rng([seed, 3]), time.process_time()

    tasks, impossible, spelled = draw(seed, list(vectors), scale)
    counts = Counter(word for sentence in spelled for word in tokens(sentence))
    trained = [word for word, count in counts.most_common() if count >= MIN_OCCURRENCES]
    vocabulary = build_vocabulary(trained, vectors)
    wordings = [wording for task in tasks for wording in task.wordings]
    report(f"{len(tasks)} tasks, {len(wordings):,} wordings, {len(trained)} words")

    learner = WordingLearner(skills, examples, vocabulary, tasks, rng)
    for number in range(1, PASSES + 1):
        learner.tagger.learn(learner.examples(), round(PASS_UPDATES * scale), rng)
        learner.visit_all()
        report(f"pass {number}: {learner.accepted} tasks accepted, {learner.env_steps:,} steps")
    learner.tagger.learn(learner.examples(), round(FINAL_UPDATES * scale), rng)

    report("training the screen")
    screen = Screen(vocabulary, learner.tagger.names, learner.ambiguous)
    name_numbers = vocabulary.numbers(list(learner.tagger.names))
    screen.encoder.always_show(name_numbers)
    screen.learn([*wordings, *impossible], round(SCREEN_UPDATES * scale), rng)

    facts = {"seed": seed, "tasks": len(tasks), "wordings": len(wordings)}
    cost = {"env_steps": learner.env_steps, "cpu_seconds": round(time.process_time() - started)}
    record = records[0] | {"wording": facts | cost | {"accepted": learner.accepted}}
    save_cerlla(skills, examples, out / names[0], record, WordingReader(screen, learner.tagger))

    report("training the baseline")
    started, baseline = time.process_time(), WordedDQN(screen)
    baseline.continue_from(before)
    baseline.reader.encoder.always_show(name_numbers)
    rewarded, steps = baseline.explore(np.array([task.wanted for task in tasks]), rng)
    updates = round((PASSES * PASS_UPDATES + FINAL_UPDATES) * scale)
    baseline.learn([task.wordings for task in tasks], rewarded, updates, rng)
    cost = {"env_steps": steps, "cpu_seconds": round(time.process_time() - started)}
    save_worded_baseline(baseline, out / names[1], records[1] | {"wording": facts | cost})
    return [out / name for name in names]


class WordingLearner:
    """The paper's loop, with tasks that have many wordings. What works for a task is accepted for
    all of them. It starts from the examples that were accepted for the 162 tasks.
    """

    def __init__(
        self,
        skills: Skills,
        examples: Examples,
        vocabulary: Vocabulary,
        tasks: Sequence[WordedTask],
        rng: np.random.Generator,
    ) -> None:
        self.env_steps = 0
        self._skills, self._vocabulary, self._rng = skills, vocabulary, rng
        accepted = dict(examples.all)
        earlier = {task.wanted.tobytes(): accepted.get(task.instruction) for task in TASKS}
        self._searches = []
        for task in tasks:
            search = TaskSearch.dealt(task.wanted, rng)
            if (best := earlier.get(task.wanted.tobytes())) is not None:
                search.best, search.failures = best, 0
            self._searches.append((task, search))
        plain = self.examples(plain=True)
        names = learn_names(vocabulary, plain)
        self.ambiguous = learn_names(vocabulary, plain, AMBIGUOUS_SHARE).keys() - names.keys()
        self.tagger = Tagger(vocabulary, names, skills.valued_goals())

    @property
    def accepted(self) -> int:
        return sum(search.best is not None for _, search in self._searches)

    def examples(self, plain: bool = False) -> list[Example]:
        return [
            Example(wording, search.best)
            for task, search in self._searches
            if search.best is not None
            for wording in (task.plain if plain else task.wordings)
        ]

    def visit_all(self) -> None:
        """For each task that is not settled, try the candidates for one of its wordings."""
        for task, search in self._searches:
            if search.failures <= SETTLED:
                continue
            words = self._vocabulary.words(task.wordings[self._rng.integers(len(task.wordings))])
            proposed = (each.expression for each in self.tagger.candidates(words, TEMPERATURE))
            for candidate in [e for e in proposed if e not in search.tried][:CANDIDATES]:
                if search.failures > SETTLED:
                    self.env_steps += search.try_out(self._skills, candidate, STAGES)
