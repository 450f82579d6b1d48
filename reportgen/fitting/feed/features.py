"""A model's predictors from plain rows, since `--method best` may choose others in every run."""

import numpy as np

from reportgen.data.columns.schema import Schema
from reportgen.data.columns.transforms import apply
from reportgen.model.stored import Model


def can_score(model: Model, plain: Schema) -> bool:
    """False if it needs a level of a text column that the rows lack."""
    rows = np.empty((0, len(plain.predictors)))
    return _features(model.schema, plain, rows).keys() >= set(model.schema.predictors)


def predicted(model: Model, plain: Schema, x: np.ndarray) -> np.ndarray:
    """Each row's class, or −1 where a log that the model needs is undefined."""
    features = _features(model.schema, plain, x)
    own = np.column_stack([features[name] for name in model.schema.predictors])
    defined, classes = ~np.isnan(own).any(axis=1), np.full(len(x), -1)
    if defined.any():
        classes[defined] = model.allocate(own[defined])[0]
    return classes


def _features(schema: Schema, plain: Schema, x: np.ndarray) -> dict[str, np.ndarray]:
    """The columns of `x`, and the logs and squares of them that `schema` has."""
    found, names = dict(zip(plain.predictors, x.T, strict=True)), schema.transformed_names
    for transform in schema.transforms:
        for column in found.keys() & transform.columns:
            found[names[column]] = apply(transform.kind, found[column])[0]
    for name, column in schema.square_names.items():
        found[name] = np.square(found[names.get(column, column)] - schema.squares[column])
    return found
