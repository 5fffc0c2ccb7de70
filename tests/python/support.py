from pathlib import Path

import numpy as np
import pytest
import zeropoint as zp

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "web/public/samples"
GRAPHS = ROOT / "tests/fixtures/graphs"
MODELS = ROOT / "tests/fixtures/models"

SEVEN = np.loadtxt(SAMPLES / "seven.csv", np.float32, delimiter=",").reshape(1, 8, 8, 1)


def refused(words):
    return pytest.raises(zp.Error, match=words)


def engine_options(live):
    """Those under which zeropoint does as this live object does on this machine."""
    engine = zp._models.runtime_of(live).engine_of(live)
    return {"like": engine.like, "saturate_pairs": engine.saturate_pairs}
