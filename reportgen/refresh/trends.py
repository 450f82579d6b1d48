"""The plots of the history page, as data URLs. None where there is nothing to plot."""

from collections.abc import Sequence
from datetime import datetime

from reportgen.figures.history import Measure, trends
from reportgen.figures.output import encode
from reportgen.refresh.history import Run
from reportgen.render.pictures import MEDIA, data_url

MOST_PREDICTORS = 12


def measures(runs: Sequence[Run]) -> str | None:
    runs = [run for run in runs if run.metrics.get("rows")]
    rows, accuracy, wilks = (
        [run.metrics.get(name) for run in runs] for name in ("rows", "loo_accuracy", "wilks_lambda")
    )
    separation = [None if value is None else 1 - value for value in wilks]
    panels = [
        Measure("Rows used", rows, False),
        Measure("Cross-validated accuracy", accuracy, True),
        Measure("Separation (1 − Wilks’ Λ)", separation, True),
    ]
    return _plot(runs, panels, 1)


def predictors(runs: Sequence[Run]) -> str | None:
    runs = [run for run in runs if run.levels]
    # A rejected run's own spread may be wild, so the last published one sets the scale.
    ranked = sorted(runs, key=lambda run: (run.outcome != "published", -run.number))
    panels = []
    for name in list(runs[-1].levels if runs else ())[:MOST_PREDICTORS]:
        sd = next(run.levels[name][1] for run in ranked if name in run.levels)
        means = [run.levels[name][0] if name in run.levels else None for run in runs]
        panels.append(Measure(name, means, False, sd))
    return _plot(runs, panels, 2 if len(panels) > 3 else 1)


def _plot(runs: Sequence[Run], panels: Sequence[Measure], columns: int) -> str | None:
    panels = [panel for panel in panels if any(value is not None for value in panel.values)]
    if not panels:
        return None
    times = [datetime.fromisoformat(run.started) for run in runs]
    figure = trends(times, [run.outcome == "published" for run in runs], panels, columns)
    return data_url(MEDIA["svg"], encode(figure, "svg"))
