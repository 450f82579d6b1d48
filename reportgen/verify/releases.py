"""Rebuilding what 0.1.0 wrote: its defaults as settings, and the methods replaced since."""

from collections.abc import Mapping
from typing import Any

from reportgen.data import limits
from reportgen.fitting.validation import MOST_CELLS
from reportgen.stats.moments import CLASS_CELLS

FIRST = "0.1.0"

_REPLACED = {
    "data": "code_like dropped",
    "verdicts": "beats_chance better_rule",
    "classification": "chance_p doubtful beats_baseline below_baseline",
    "comparison": "other_succeeds preferred",
    "normality": "shapiro_w shapiro_p shapiro_tests shapiro_rejections shapiro_expected "
    "least_normal",
    "diagnostics": "curvature",
    "shrinkage": "rival",
    "posteriors": "overconfident",
}
_REPLACED_WITH_SUBJECTS = {
    "verdicts": "separated functions top_predictor",
    "classification": "interval",
    "comparison": "p",
    "manova": "pillai wilks hotelling_lawley roy dissenting",
    "canonical": "chi2 p",
    "box_m": "calibrated_p unequal",
    "distances": "t2 f df2 p different closest farthest",
    "two_classes": "hotelling",
    "test": "against_validation",
    "anova": "f p significant large negligible f_to_remove p_to_remove needed hidden redundant "
    "idle",
    "pairwise": "predictors contrasts significant split_all largest",
}
_REPLACED_AFTER_CHUNKS = {"data": "rows_read checksum", "lda": "example"}  # By row number.
_NO_LONGER_STORED = {
    "sscp": "between within total",
    "matrices": "total_covariance total_correlation pooled_covariance pooled_correlation "
    "between_covariance class_covariance class_correlation",
}
_PAST_QDA = {"verdicts": "equal_covariances", "unavailable": "box_m qda comparison"}
_PERFORMANCES = (
    *(("classification", "apparent"), ("classification", "validated"), ("test", "performance")),
    *(("comparison", "lda"), ("comparison", "qda")),
)


def settings_of_first_release(results: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that now give what its defaults gave."""
    data, stepwise = results["data"], results["stepwise"]
    settings: dict[str, Any] = {"subject": "", "copies": "keep", "repeats": 1}
    settings["classes"] = data["classes"]
    settings["factors"] = "levels"
    if data["automatic"]:
        settings["include"] = stepwise["candidates"] if stepwise else data["predictors"]
    return settings | ({"positive": data["classes"][1]} if data["g"] == 2 else {})


def unread_columns(results: Mapping[str, Any]) -> tuple[str, ...]:
    """Those that it took for text, among which durations and labelled ratings are now numbers."""
    dropped = results["data"]["dropped"]
    return tuple(it["column"] for it in dropped if it["reason"] in ("text", "identifier"))


def comparable(results: dict[str, Any]) -> dict[str, Any]:
    """Its results without those whose method has since been replaced."""
    by_subject = results["classification"]["scheme"].startswith("subject")
    tables = [_REPLACED, _REPLACED_WITH_SUBJECTS if by_subject else {}]
    tables.append({"canonical": "structure readings"} if results["data"]["wide"] else {})
    if results["data"]["p"] > limits.STORED_PREDICTORS:
        tables.append(_NO_LONGER_STORED)
        pca = results["pca"]
        pca["loadings"] = [row[: limits.STORED_COMPONENTS] for row in pca["loadings"]]
    if _is_past_qda(results):
        tables.append(_PAST_QDA)
        for block in "box_m", "qda", "comparison":
            results.pop(block, None)
    if _may_have_wide_folds(results):
        tables.append({"cases": "unlabelled_atypical", "test": "atypical"})
    if results["data"]["name"].endswith(" (as prepared)"):
        tables.append(_REPLACED_AFTER_CHUNKS)
        for block in "cases", "test":
            del results[block]
    for block, names in (pair for table in tables for pair in table.items()):
        for name in names.split():
            (results.get(block) or {}).pop(name, None)
    if results["pairwise"] == {}:
        del results["pairwise"]
    for block, name in _PERFORMANCES:
        ((results.get(block) or {}).get(name) or {}).pop("precision", None)
    return results


def trim_model(model: dict[str, Any], results: Mapping[str, Any]) -> None:
    """Take out of its model what can no longer be compared."""
    model.pop("format", None)  # Chunks' changes went unrecorded.
    if _may_have_wide_folds(results):
        model.pop("atypicality", None)


def _may_have_wide_folds(results: Mapping[str, Any]) -> bool:
    """It measured such folds' distances in too few dimensions, and so found every row atypical."""
    data, is_shrunk = results["data"], results["shrinkage"]["intensity"] > 0
    return bool(is_shrunk and not data["wide"] and 2 * data["p"] > data["df"])


def _is_past_qda(results: Mapping[str, Any]) -> bool:
    """Whether it had a matrix for each class where there is now no room for them."""
    data, in_folds = results["data"], results["classification"]["scheme"] != "leave_one_out"
    most = MOST_CELLS if in_folds else CLASS_CELLS
    return not data["wide"] and data["g"] * data["p"] ** 2 > most
