import warnings

import pytest
import zeropoint as zp

from .support import SAMPLES


@pytest.fixture
def convnet():
    return zp.open_model(SAMPLES / "convnet.pt")


@pytest.fixture
def digits():
    return zp.open_model(SAMPLES / "digits.tflite")


@pytest.fixture(autouse=True)
def without_deprecations():
    """PyTorch deprecates all that these tests are about."""
    warnings.filterwarnings("ignore", message=".*deprecated.*")
    warnings.filterwarnings("ignore", module="torch")
