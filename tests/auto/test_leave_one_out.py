import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import Ridge

from rbflib.auto.leave_one_out import RidgePath

rng = np.random.default_rng(0)
H, T = rng.uniform(size=(15, 4)), rng.normal(size=(15, 2))


@pytest.mark.parametrize("ridge", [1e-6, 0.1, 30])
def test_the_closed_form_equals_refitting(ridge):
    for n, residual in enumerate(RidgePath(H, T).leave_one_out(ridge)):
        peer = Ridge(ridge).fit(np.delete(H, n, axis=0), np.delete(T, n, axis=0))
        assert_allclose(residual, T[n] - peer.predict(H[[n]])[0])
