import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests
from tables import scored

import caresnb
from caresnb.stats.multiple import holm


def test_holm_agrees_with_statsmodels():
    p_values = np.random.default_rng(0).random(30).round(2) ** 3
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


def test_compare_adjusts_over_all_its_lines_that_have_a_test():
    wards = ["east"] * 8 + ["west"] * 8
    a, b = (scored("A" * 16, each, ward=wards) for each in ("A" * 16, "B" * 7 + "A" * 9))
    lines = caresnb.compare(a, b, ["accuracy", "mean_confidence"], by="ward")
    assert lines.p_value[:3].tolist() == pytest.approx([1 / 64, 1 / 64, 1])
    assert lines.p_adjusted[:3].tolist() == pytest.approx([3 / 64, 3 / 64, 1])
    assert pd.isna(lines.p_adjusted[3:]).tolist() == [True] * 3
