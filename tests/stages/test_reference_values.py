"""Every block that R can compute, on every bundled data set."""

import pytest

BLOCKS = "data descriptives normality box_m sscp manova canonical distances lda qda anova pca"


@pytest.mark.parametrize("block", BLOCKS.split())
def test_block_equals_r(agrees_with_r, block):
    agrees_with_r(block)
