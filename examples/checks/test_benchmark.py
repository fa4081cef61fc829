"""The benchmark checks what it times."""

import pytest
from pytest import approx

import smo
from checks.datasets import dense
from checks.support import needs_data


@needs_data
def test_the_benchmark_checks_its_answers(sk):
    import benchmark

    from checks import timing

    X, y = dense("iris.scale")
    for model in smo.SVC(), smo.SVR(), smo.OneClassSVM():
        assert 0 <= timing.kkt_gap(model.fit(X, y), X, y) == approx(model.gap_, abs=1e-3)
        with pytest.raises(SystemExit, match="KKT gap"):
            timing.kkt_gap(model.set_params(max_iter=2).fit(X, y), X, y)
    assert [result.data for result in benchmark.script()] == ["breast cancer"]
