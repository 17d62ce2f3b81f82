"""Telling that a case file has changed, without reading the case."""

import hashlib
import os
from pathlib import Path

from socketassist.formats.files import open_to_read

STAMP_BYTES = 256


def stamp_of(path: Path) -> str | None:
    """What changes whenever a case file does, and survives copying. None if there is no such file.

    A zip ends with its last entry's checksum, and a case's last entry is its index, which names every blob.
    """
    try:
        with open_to_read(path) as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size - STAMP_BYTES, 0))
            return f"{size}-{hashlib.sha256(file.read()).hexdigest()[:12]}"
    except OSError:
        return None
