"""Finds a project's Python, or fetches it."""

import os
from pathlib import Path

from leoflow_compat.errors import InfrastructureError
from leoflow_compat.packages.conda import Conda
from leoflow_compat.system.uv import Uv, own_python


def find(uv: Uv, conda: Conda) -> Path:
    """The interpreter that `uv` was made for."""
    wanted = uv.wanted_python
    if own := own_python(wanted):
        return Path(own.path)
    # uv sees only the pyenv versions that are active.
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    if inactive := sorted(pyenv.glob(f"versions/{wanted}.*/bin/python{wanted}")):
        return inactive[-1]
    try:
        return Path(uv.python.path)
    except InfrastructureError:
        try:
            return conda.prefix([f"python={wanted}"]) / "bin" / "python"
        except InfrastructureError:
            message = f"Could not find or download Python {wanted}, the project's. Install it."
            raise InfrastructureError(message) from None
