"""Installs the C++ libraries from conda-forge, for a pip install on a machine that lacks them.

python fetch_libraries.py PREFIX PIN...
"""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def fetch(prefix: str, pins: list[str]) -> None:
    records = await solve(["conda-forge"], pins, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(sys.argv[1], sys.argv[2:]))
