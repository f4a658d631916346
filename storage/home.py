"""Where the data folder is."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home_path() -> Path:
    """It may not exist yet."""
    folder = os.environ.get("PATCHHOUND_HOME") or user_data_path("patchhound")
    return Path(folder).expanduser().resolve()
