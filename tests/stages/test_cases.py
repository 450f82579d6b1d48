import pytest
from made_up import normal_classes

import reportgen


@pytest.mark.parametrize("rows", [200, 120_000])
def test_listed_rows_carry_their_identifiers(rows):
    frame = normal_classes([rows // 2] * 2, 2, shift=1)
    frame["tag"] = [f"tag{number + 1}" for number in range(rows)]
    table = reportgen.analyze(frame, target="group", id="tag").tables["misclassified"]
    numbers, tags = (column.values[:15] for column in table.columns[:2])
    assert list(tags) == [f"tag{number}" for number in numbers]
