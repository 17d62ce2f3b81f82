"""Where installed models, settings and unsaved work are kept. Nothing is created until it is written."""

import os
from pathlib import Path

import platformdirs

OWNER_ONLY = 0o700


def home() -> Path:
    """The user's own folder for this program, or `SOCKETASSIST_HOME`."""
    return Path(os.environ.get("SOCKETASSIST_HOME") or platformdirs.user_data_path("socketassist", False))


def is_private(path: Path) -> bool:
    """Whether a path is in the user's folder, where files name patients. Its models may be shared."""
    path, root = path.resolve(), home().resolve()
    return path.is_relative_to(root) and not path.is_relative_to(root / "models")


def make_private_folder(folder: Path) -> None:
    """Create a folder that only its owner can list. One that exists inside `home()` is closed to others."""
    folder.mkdir(OWNER_ONLY, parents=True, exist_ok=True)
    if home().resolve() in folder.resolve().parents:
        folder.chmod(OWNER_ONLY)
