"""A logistic model of every scored game, whose errors allow for one person's games being alike."""

import warnings

import numpy as np
from scipy import stats
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_estimating_equations import GEE
from statsmodels.tools.sm_exceptions import ModelWarning

from webapp.analysis.dataset import Dataset
from webapp.analysis.findings import CONFIDENCE, MIN_PARTICIPANTS, OddsRatio, WinModel, Withheld
from webapp.study.analysis_plan import Conditions

_DIVERGED = 10  # log-odds that only a fit heading for infinity reaches
_NO_FIT = Withheld("Wins are too one-sided, or too alike, for the model to be estimated.")


def win_model(
    data: Dataset, executors: tuple[str, ...], conditions: Conditions
) -> WinModel | Withheld:
    """Generalised estimating equations, with a term for each executor and condition but the first.

    Unlike a win rate, it uses the games of those who did not get to every executor.
    """
    columns = [data.design.executors.index(name) for name in executors]
    rows = [row for condition in conditions for row in data.members[condition]]
    wins = data.tallies["win_rate"].part(rows, columns)
    sizes = [len(data.members[condition]) for condition in conditions]
    condition_of = np.repeat(range(len(conditions)), sizes)
    played = wins.counts.any(axis=1)
    people = [*(wins.counts > 0).sum(axis=0), *np.bincount(condition_of, played, len(conditions))]
    freedom = int(played.sum()) - (len(executors) + len(conditions) - 1)
    if min(people) < MIN_PARTICIPANTS or freedom < 1:
        return Withheld("Too few participants have scored games for a model of wins.")

    # A row for each game: within one participant and executor, the wins come first.
    games = np.arange(wins.counts.max())
    person, executor, game = np.nonzero(games < wins.counts[..., None])
    won = (game < wins.totals[person, executor]).astype(float)
    levels = (np.eye(len(executors))[executor], np.eye(len(conditions))[condition_of[person]])
    if any(np.ptp(won[level == 1]) == 0 for factor in levels for level in factor.T):
        return _NO_FIT
    terms = np.column_stack([np.ones(len(won)), *(factor[:, 1:] for factor in levels)])
    try:
        with warnings.catch_warnings(action="error", category=ModelWarning):
            fit = GEE(won, terms, person, family=Binomial()).fit(cov_type="bias_reduced")
    except (ModelWarning, np.linalg.LinAlgError, ValueError):
        return _NO_FIT
    if not (np.all(np.abs(fit.params) < _DIVERGED) and np.all(fit.bse[1:] > 1e-6)):
        return _NO_FIT

    names = [("executor", name, executors[0]) for name in executors[1:]]
    names += [("condition", str(name), str(conditions[0])) for name in conditions[1:]]
    margins = stats.t.ppf((1 + CONFIDENCE) / 2, freedom) * fit.bse
    p_values = 2 * stats.t.sf(np.abs(fit.params / fit.bse), freedom)
    ratios = np.exp([fit.params, fit.params - margins, fit.params + margins]).T.tolist()
    found = zip(names, ratios[1:], p_values[1:].tolist(), strict=True)
    odds = tuple(OddsRatio(*name, ratio, (low, high), p) for name, (ratio, low, high), p in found)
    return WinModel(int(played.sum()), len(won), odds)
