"""The facts on the rules, and on how well they classify."""

from typing import Literal

from reportgen.results.record import Confusion, Counts, Matrix, PartialVector, Record, Vector

Method = Literal["lda", "qda"]
BetterRule = Literal["lda", "qda", "neither"]
Scheme = Literal["leave_one_out", "folds", "subjects", "subject_folds"]


class Example(Record):
    row: int
    scores: Vector
    runner_up: float
    winner: str


class Lda(Record):
    """`coefficients` are class × predictor. `loo_confusion` follows `classification.scheme`."""

    priors: Vector
    coefficients: Matrix
    constants: Vector
    example: Example
    confusion: Confusion
    loo_confusion: Confusion


class Qda(Record):
    log_dets: Vector
    confusion: Confusion
    loo_confusion: Confusion | None


class PerformanceFacts(Record):
    accuracy: float
    error: float
    errors: int
    recall: PartialVector
    precision: PartialVector
    row_precision: PartialVector
    balanced_accuracy: float
    weighted_error: float | None
    kappa: float | None
    expected_cost: float | None
    weighted_kappa: float | None = None
    within_one_grade: float | None = None


class Weakest(Record):
    classes: list[str]
    recall: float


class Confused(Record):
    classes: list[str]
    source: str
    sink: str
    errors: int
    share: float
    forth: int
    back: int
    lopsided: bool
    tied: bool
    dominant: bool


class Classification(Record):
    """`confusion` is cross-validated, from the most typical of the `repeats`. `precision` is under
    the priors, and `row_precision` in these rows. `baseline` is the accuracy of always choosing the
    largest class, and `guessing` the balanced accuracy of chance. `doubtful`: the test of the means
    is flattered and not borne out. `swamped`: the priors hide the smallest class. Of the most
    `confused` pair, `forth` counts the errors from `source` to `sink`. `weighted_kappa` and
    `within_one_grade` are for `ordinal` classes, as is the latter's best by a fixed choice.
    """

    method: Literal["lda", "qda", "rda"]
    costs: Matrix | None
    scheme: Scheme
    folds: int
    repeats: int
    accuracy_range: Vector
    units: int
    confusion: Confusion
    apparent: PerformanceFacts
    validated: PerformanceFacts
    interval: Vector
    recall_intervals: Matrix
    highest_error: float
    weighted_accuracy: float
    optimism: float
    overfit: bool
    guessing: float
    baseline: float
    baseline_error: float
    errors_avoided: float
    baseline_p: float
    beats_baseline: bool
    below_baseline: bool
    baseline_cost: float | None
    baseline_within_one_grade: float | None
    chance_p: float
    permutations: int
    above_guessing: bool
    beats_chance: bool
    trivial: bool
    doubtful: bool
    swamped: bool
    weakest: Weakest
    reported: list[str]
    missed: list[str]
    confused: Confused | None


class Hotelling(Record):
    t2: float
    f: float
    p: float
    df1: int
    df2: int


class TwoClasses(Record):
    """Fisher's `vector` and `cutoff`, and `rule_cutoff` under the priors, costs or threshold.
    `ld1_cutoff` is the same cut on LD1, unless shrinkage turns the rule away from that function.
    """

    negative: str
    positive: str
    vector: Vector
    cutoff: float
    rule_cutoff: float | None
    ld1_cutoff: float | None
    shifted: bool
    sensitivity: float | None
    specificity: float | None
    hotelling: Hotelling | None


class Rival(Record):
    intensity: float
    confusion: Confusion
    accuracy: float
    p: float
    better: Literal["shrunk", "classical", "neither"]
    succeeds: bool


class Shrinkage(Record):
    """Where rows are scarce, a shrunk `rival` is tried. It `succeeds` if it beats chance."""

    intensity: float
    estimated: bool
    rival: Rival | None


class Comparison(Record):
    """All cross-validated. The `better` rule is `preferred` if the priors and costs agree.
    `balanced_lead` finds clearly more of each class on average, without being the `better` one.
    """

    lda_only: int
    qda_only: int
    p: float
    lda: PerformanceFacts
    qda: PerformanceFacts
    better: BetterRule
    either_works: bool
    preferred: Method | None
    balanced_lead: Method | None
    other_succeeds: bool


class Posteriors(Record):
    """A row is sure if its largest posterior reaches `threshold`."""

    auc: Vector
    lowest_auc: str
    all_high: bool
    some_low: bool
    threshold: float
    sure_rows: int
    sure_share: float
    sure_accuracy: float | None
    overconfident: bool


class Ld1Rule(Record):
    cutoffs: Vector
    confusion: Confusion
    errors: int
    accuracy: float


class Test(Record):
    """The test file or the rows held out. `predicted` counts rows by class."""

    name: str | None
    checksum: str | None
    rows: int
    rows_labelled: int
    rows_incomplete: int
    predicted: Counts
    atypical: int
    weighted: bool = False
    confusion: Confusion | None = None
    performance: PerformanceFacts | None = None
    interval: Vector | None = None
    against_validation: Literal["lower", "alike", "higher"] | None = None
