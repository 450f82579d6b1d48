"""A fitted rule that can be stored as JSON and applied to new rows."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
from scipy.special import betaincinv

from reportgen.data.columns.names import listed
from reportgen.data.columns.schema import Schema
from reportgen.errors import InputError
from reportgen.model.predict import predict_frame
from reportgen.options import ReadingOptions
from reportgen.settings import Settings
from reportgen.stats import rules
from reportgen.stats.atypicality import Atypicality
from reportgen.stats.incomplete import Marginal, filled_in, marginal
from reportgen.stats.thresholds import Cutoff

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT = 2
"""Format 2 adds RDA, a threshold, and more to the schema. A model without them keeps format 1."""
ATYPICAL = 0.99
"""A row is flagged when its atypicality exceeds this for every class."""


@dataclass(frozen=True)
class Model:
    """Discriminant scores are (x − centre) @ functions."""

    schema: Schema
    rule: rules.Rule
    priors: np.ndarray
    costs: np.ndarray | None
    centre: np.ndarray
    functions: np.ndarray
    atypicality: Atypicality
    cutoff: Cutoff | None = None

    @property
    def method(self) -> rules.Method:
        return self.rule.method

    def predict(
        self,
        data: "DataFrame | str | os.PathLike[str]",
        *,
        prepared: bool = False,
        **options: Unpack[ReadingOptions],
    ) -> "DataFrame":
        """The rows of `data`, with the predicted class, the scores and the posteriors added.

        Args:
            data: A DataFrame or a file. Columns are matched by name.
            prepared: The rows have been through what the document's chunks did to the columns.
            **options: The settings for reading a file, such as `sep` and `missing`.
        """
        self.check_preparation(prepared)
        return predict_frame(self, data, Settings.parse(options))

    def check_preparation(self, prepared: bool) -> None:
        """Raises InputError if new rows need what only a document's chunks can do."""
        if self.schema.prepared and not prepared:
            raise InputError(
                f"A chunk changed {listed(self.schema.prepared)} before this model was fitted, "
                "and predict cannot run chunks. Build with the `transform` setting instead, which "
                "the model remembers. If these rows are prepared already, add --prepared "
                "(in Python, prepared=True)."
            )

    def allocate(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each row's class, its posteriors (a row per class), and whether it fits no class."""
        return self._decide(x, marginal(self.rule, x))

    def filled(self, x: np.ndarray) -> np.ndarray:
        """The rows with each gap at the value that the rest of its row suggests."""
        if not (self.schema.incomplete and np.isnan(x).any()):
            return x
        return filled_in(self.rule, x, rules.posteriors(self._log_scores(marginal(self.rule, x))))

    def classify(self, x: np.ndarray) -> dict[str, np.ndarray]:
        """The columns that `predict` adds, with `predicted` as an index into the classes."""
        found, used = marginal(self.rule, x), np.count_nonzero(~np.isnan(x), axis=1)
        predicted, posteriors, atypical = self._decide(x, found)
        scores = self._log_scores(found)
        if isinstance(self.rule, rules.LinearRule):
            coefficients, constants = rules.classification_functions(self.rule, self.priors)
            scores = np.where(used < x.shape[1], scores, coefficients @ x.T + constants[:, None])
        columns = {"predicted": predicted}
        for number, values in enumerate(self.functions.T @ (self.filled(x) - self.centre).T, 1):
            columns[f"LD{number}"] = values
        for name, table in (
            ("posterior", posteriors),
            ("score", scores),
            ("d2", found.distances),
            ("atypicality", self._atypicality(x, found)),
        ):
            for label, values in zip(self.schema.classes, table, strict=True):
                columns[f"{name}_{label}"] = values
        columns["atypical"] = atypical
        return columns | {"predictors_used": used} if self.schema.incomplete else columns

    def _atypicality(self, x: np.ndarray, found: Marginal) -> np.ndarray:
        return self.atypicality.of(found.distances, np.isnan(x).sum(axis=1), x.shape[1])

    def _log_scores(self, found: Marginal) -> np.ndarray:
        log_dets = self.rule.log_dets[:, None] + found.shifts
        return rules.log_scores(found.distances + log_dets, self.priors)

    def _decide(self, x: np.ndarray, found: Marginal) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        scores, law, distances = self._log_scores(found), self.atypicality, found.distances
        limits = betaincinv(law.a, law.b, ATYPICAL)[:, None]
        atypical = (distances * (1 - limits) > law.c[:, None] * limits).all(axis=0)
        if self.schema.incomplete:  # The limits are those of a complete row.
            atypical = (self._atypicality(x, found) > ATYPICAL).all(axis=0)
        return rules.allocate(scores, self.costs, self.cutoff), rules.posteriors(scores), atypical

    def to_json(self) -> str:
        names = "method", "schema", "priors", "costs", "centre", "functions", "rule", "atypicality"
        version = (
            1 if self.schema.plain and self.cutoff is None and self.method != "rda" else FORMAT
        )
        stored = {"format": version} | {name: getattr(self, name) for name in names}
        if self.cutoff:
            stored["cutoff"] = self.cutoff
        return json.dumps(stored, ensure_ascii=False, allow_nan=False, default=_plain) + "\n"


def _plain(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else asdict(value)


def load_model(path: "str | os.PathLike[str]") -> Model:
    """Read the rule that a build stored.

    Args:
        path: Its `model.json`, or the folder that holds it.
    """
    path = Path(path) / "model.json" if Path(path).is_dir() else Path(path)
    try:
        stored = json.loads(path.read_bytes())
        if (version := stored["format"]) <= FORMAT:
            return _model(stored)
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise InputError(
            f"{path} is damaged or is not a model ({fault}). "
            "Give the model.json that reportgen build wrote, or build again."
        ) from None
    raise InputError(f"{path} has model format {version}. Upgrade reportgen to read it.")


def _model(stored: dict[str, Any]) -> Model:
    schema = Schema.from_json(stored["schema"])
    g, p, saved = len(schema.classes), len(schema.predictors), stored["rule"]
    means = _array(saved, "means", g, p)
    rule: rules.Rule
    if stored["method"] == "lda":
        rule = rules.LinearRule(means, _array(saved, "centre", p), _array(saved, "whitener", p, -1))
    elif stored["method"] in ("qda", "rda"):
        kind = rules.QuadraticRule if stored["method"] == "qda" else rules.RegularizedRule
        whiteners = _array(saved, "whiteners", g, p, p)
        rule = kind(means, whiteners, _array(saved, "log_dets", g))
    else:
        raise ValueError("its method is unknown")
    priors, law = _array(stored, "priors", g), [_array(stored["atypicality"], n, g) for n in "abc"]
    if np.min([priors, *law]) <= 0:
        raise ValueError("its priors and atypicality must be positive")
    costs = None if stored["costs"] is None else _array(stored, "costs", g, g)
    centre, functions = _array(stored, "centre", p), _array(stored, "functions", p, -1)
    cutoff = _cutoff(stored["cutoff"], g) if "cutoff" in stored else None
    return Model(schema, rule, priors, costs, centre, functions, Atypicality(*law), cutoff)


def _cutoff(stored: dict[str, Any], g: int) -> Cutoff:
    if g != 2 or stored["positive"] not in (0, 1):
        raise ValueError("its threshold is not for one of two classes")
    return Cutoff(int(stored["positive"]), float(_array(stored, "log_odds")))


def _array(stored: dict[str, Any], name: str, *shape: int) -> np.ndarray:
    """A finite array of this shape, in which −1 stands for any length."""
    values = np.array(stored[name], dtype=float)
    fits = values.ndim == len(shape) and all(
        want in (got, -1) for want, got in zip(shape, values.shape, strict=True)
    )
    if not (fits and values.size and np.isfinite(values).all()):
        raise ValueError(f"{name!r} does not fit its classes and predictors")
    return values
