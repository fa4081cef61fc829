"""The benchmark checks what it times."""

import pytest
from pytest import approx

import smo
from checks.datasets import dense
from checks.support import needs_data


@needs_data
def test_the_benchmark_checks_its_answers(sk):
    import benchmark

    X, y = dense("iris.scale")
    for model in smo.SVC(), smo.SVR(), smo.OneClassSVM():
        assert 0 <= benchmark.kkt_gap(model.fit(X, y), X, y) == approx(model.gap_, abs=1e-3)
        with pytest.raises(SystemExit, match="KKT gap"):
            benchmark.kkt_gap(model.set_params(max_iter=2).fit(X, y), X, y)
    result = benchmark.against_floor("iris", smo.SVC(), X, y)
    assert result.seconds > 0 and result.other > 0
