"""`--compare`: scikit-learn's logistic regression and random forest, on the report's predictors."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.data.batches import Batch
from reportgen.errors import InputError
from reportgen.fitting.assessment import Assessment, assess
from reportgen.fitting.choice.trials import Trial, paired_trial
from reportgen.fitting.choice.views import bounded_sample
from reportgen.fitting.problem import Problem
from reportgen.fitting.validation import FOLDS, Folds
from reportgen.stats.rules import allocate


def yardsticks(seed: int) -> dict[str, Any]:
    """Both have scikit-learn's default settings, but for more steps towards convergence."""
    try:
        from sklearn.ensemble import RandomForestClassifier
        from sklearn.linear_model import LogisticRegression
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
    except ImportError:
        raise InputError(
            "--compare needs the compare extra. Run: python -m pip install scikit-learn"
        ) from None
    return {
        "logistic": make_pipeline(StandardScaler(), LogisticRegression(max_iter=1_000)),
        "forest": RandomForestClassifier(random_state=seed % 2**32),
    }


def try_yardsticks(rule: Assessment) -> list[Trial]:
    """On the rule's own folds. Where it leaves out one row or subject at a time, on ten."""
    models, problem = yardsticks(rule.problem.seed), rule.problem
    sample = bounded_sample(problem)
    if not isinstance(rule.validation, Folds) or len(rule.validation.fits) > FOLDS:
        rule = assess(problem, replace(rule.recipe, folds=FOLDS, repeats=1))
    assert isinstance(rule.validation, Folds)
    own = rule.validated_classes(sample, rule.validated_scores(sample))
    fold = rule.validation.fold[sample.row]
    return [
        paired_trial(kind, problem, sample, _validated(model, problem, sample, fold), own)
        for kind, model in models.items()
    ]


def _validated(model: Any, problem: Problem, sample: Batch, fold: np.ndarray) -> np.ndarray:
    """Its posteriors are moved from the shares of the classes to the priors, as ours are."""
    x = (sample.x - sample.x.mean(axis=0)) / sample.x.std(axis=0).clip(1e-300)  # Trees are float32.
    scores = np.full((len(problem.priors), len(x)), -np.inf)
    for number in np.unique(fold):
        held = fold == number
        classes, counts = np.unique(sample.y[~held], return_counts=True)
        chances = np.ones((held.sum(), 1))
        if len(classes) > 1:
            with warnings.catch_warnings(action="ignore"):  # Of many classes, or slow convergence.
                chances = model.fit(x[~held], sample.y[~held]).predict_proba(x[held])
        weighted = chances.clip(1e-300) * problem.priors[classes] / counts
        scores[np.ix_(classes, held)] = np.log(weighted.clip(1e-300)).T
    return allocate(scores, problem.costs)
