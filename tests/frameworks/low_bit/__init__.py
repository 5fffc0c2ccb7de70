"""Records the libraries that own the low-bit formats, which scripts/toolchain.sh keeps apart."""

import os
import sys
from pathlib import Path

TOOLCHAIN = Path(os.environ.get("ZEROPOINT_TOOLCHAIN", Path(__file__).parents[3] / ".toolchain"))
sys.path.append(str(TOOLCHAIN / "low-bit"))
