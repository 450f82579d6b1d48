"""What the report concludes."""

from typing import Literal

from reportgen.results.classification import BetterRule
from reportgen.results.record import Record

Story = Literal[
    "dependent",  # A test holds only if neighbouring rows, which are alike, count as independent.
    "unsettled",  # Suspect values decide a test, or clearly change the accuracy.
    "trivial",  # The rule beats chance, but by too little to be of use.
    "separates",  # The means differ, and the rule beats chance.
    "rule_only",  # The rule beats chance, though the means are not shown to differ.
    "shrunk_rule",  # From here on the rule does not beat chance. A shrunk one does.
    "other_rule",  # The other of LDA and QDA does.
    "doubtful",  # The test of the means is significant, but flattered.
    "swamped",  # The means differ, but the priors outweigh that.
    "means_only",
    "nothing",
]
Means = Literal["differ", "doubtful", "not_shown", "untested"]
MixUps = Literal["none", "single", "one_pair", "scattered", "recurring"]


class Verdicts(Record):
    """[Methods](methods.md#verdicts) defines each."""

    separated: bool | None
    functions: int | None
    top_predictor: str | None
    normal: bool | None
    equal_covariances: bool | None
    beats_chance: bool
    better_rule: BetterRule | None


class OutcomeFacts(Record):
    """The findings, discussion and conclusion choose their sentences by these. `story` weighs the
    test of the `means` against cross-validation. The last two describe the smallest class: its AUC,
    and the percentage points by which one row moves its recall. Predictors that `differ_alone` do
    so though the joint test fails. The `dispensable` are not significant, alone or beside the
    others, even without adjustment, and lead in neither way. `closest_alike`: of three classes or
    more, the closest two are not shown to differ. `not_normal` is a predictor that is clearly so.
    """

    story: Story
    withheld: bool  # No finding is stated, since the story is one of the first two.
    means: Means
    mix_ups: MixUps
    ranks_predictors: bool
    differ_alone: list[str]
    dispensable: list[str]
    clear_leader: bool
    leads_by_class: bool
    ranking_unstable: bool
    priors_hide_class: bool
    priors_are_free: bool
    not_normal: str | None
    unequal_spread: bool
    spread_untested: bool
    closest_confused: bool
    closest_alike: bool
    smallest_auc: float
    recall_step: float
