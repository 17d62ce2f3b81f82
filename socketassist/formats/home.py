"""Where installed models, settings and unsaved work are kept. Nothing is created until it is written."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    return Path(os.environ.get("SOCKETASSIST_HOME") or platformdirs.user_data_path("socketassist", False))
