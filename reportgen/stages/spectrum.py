"""Predictors whose headers are numbers, such as wavelengths, drawn against those numbers."""

import re
from dataclasses import dataclass

import numpy as np

from reportgen.blocks import Figure, Section
from reportgen.data.columns.schema import Schema
from reportgen.figures import spectra
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.data import Spectrum
from reportgen.stages.presentation import PAGE_CLASSES

LEAST_POINTS, LEAST_SHARE = 20, 0.8
_HEADER = re.compile(
    r"(?P<prefix>(x|w|wl|nm|nir|mz|ppm|wavelength)[ ._]?)?(?P<number>-?\d+([.,]\d+)?)"
    r"[ _]?(nm|[µμu]m|cm-1|ppm|hz|mz)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Axis:
    """Some `columns` of the predictors, and the numbers that head them."""

    columns: np.ndarray
    positions: np.ndarray


def axis_of(schema: Schema) -> Axis | None:
    """Most headers must be numbers that only rise or only fall. x1, x2, ... are mere names."""
    headers = [_HEADER.fullmatch(column) for column, level in schema.terms]
    found = {at: it for at, it in enumerate(headers) if it and schema.terms[at][1] is None}
    if len(found) < max(LEAST_POINTS, LEAST_SHARE * len(headers)):
        return None
    positions = np.array([float(it["number"].replace(",", ".")) for it in found.values()])
    steps = np.diff(positions)
    is_count = (positions % 1 == 0).all() and positions.min() < 100
    if is_count and any(it["prefix"] for it in found.values()):
        return None
    return (
        Axis(np.array(list(found)), positions) if abs(np.sign(steps).sum()) == len(steps) else None
    )


def run(study: Study, results: Results) -> Section:
    """The means are those of every candidate, whatever selection kept."""
    if (axis := axis_of(study.dataset.schema)) is None:
        return Section()
    summary, shown = study.rule.problem.summary, study.largest(PAGE_CLASSES)
    facts = Spectrum(
        positions=axis.positions.tolist(), in_rule=axis_of(study.model.schema) is not None
    )
    means, overall = summary.means[:, axis.columns], summary.grand_mean[axis.columns]
    arguments = axis.positions, means, overall, study.class_names, shown
    figure = Figure(spectra.means, arguments, predictors=len(axis.columns), classes=len(shown))
    return Section({"spectrum": facts}, {}, {"spectrum": figure})
