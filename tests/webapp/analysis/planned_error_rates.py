"""How often each test of a hypothesis supports one that is false, in seeded simulations.

Run `python -m tests.webapp.analysis.planned_error_rates` for the table in docs/analysis.md.
"""

import numpy as np

from webapp.analysis.dataset import Dataset
from webapp.analysis.findings import Finding, WinModel
from webapp.analysis.hypotheses import evaluate
from webapp.analysis.power import MODELS
from webapp.analysis.tally import Tally
from webapp.analysis.win_model import win_model
from webapp.study.analysis_plan import Hypothesis, Outcome
from webapp.study.design import Design

OUTCOME = Outcome("any", "Any", 1, ("a", "b", "c"))
# kind, executors, conditions, margin. With a margin, the true difference lies on it.
TESTS = {
    "paired": ("executors", "xy", "a", None),
    "two conditions": ("conditions", "", "ab", None),
    "three conditions": ("conditions", "", "abc", None),
    "interaction": ("interaction", "xyz", "ab", None),
    "equivalence": ("executors", "xy", "a", 0.2),
}


def false_positives(test, model, people, studies):
    kind, executors, conditions, margin = TESTS[test]
    hypothesis = Hypothesis(OUTCOME, kind, tuple(executors), tuple(conditions), margin)
    gains = np.zeros((studies, len(conditions), people, len(executors) or 2))
    gains[..., 0] = margin or 0
    drawn = MODELS[model].draw(np.random.default_rng(3), gains, 2)
    found = (evaluate(hypothesis, list(groups)) for groups in drawn)
    return np.mean([isinstance(each, Finding) and each.p < 0.05 for each in found])


def win_model_false_positives(people, studies):
    """Of a condition, where people differ so widely that games are far from independent."""
    conditions, executors = ("a", "b"), ("red", "rl")
    design = Design(title="T", executors=executors, conditions=[{"id": "a"}, {"id": "b"}])
    assigned, rng = [name for name in conditions for _ in range(people)], np.random.default_rng(3)
    found = []
    for _ in range(studies):
        games = np.full((2 * people, 2), 4)
        wins = Tally(rng.binomial(games, rng.beta(1, 1, (2 * people, 1))) * 1.0, games * 1.0)
        data = Dataset(design, assigned, [list(executors)] * 2 * people, {"win_rate": wins})
        model = win_model(data, executors, conditions)
        found.append(isinstance(model, WinModel) and model.ratios[-1].p < 0.05)
    return np.mean(found)


if __name__ == "__main__":
    for size in (8, 30):
        for name in TESTS:
            rates = [false_positives(name, model, size, 1000) for model in ("win_rate", "scale")]
            print(size, name, *rates, flush=True)
        print(size, "model of wins", win_model_false_positives(size, 300), flush=True)
