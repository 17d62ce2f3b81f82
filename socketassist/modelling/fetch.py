"""`fetch_model`: the only code that opens a connection."""

import hashlib
import io
import shutil
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import urlopen

from socketassist.core.errors import InputError, unknown_name
from socketassist.core.progress import Progress, silent, within
from socketassist.formats.files import StrPath, about, check_size, read_bytes
from socketassist.formats.models import downloads
from socketassist.population.anatomy import Download
from socketassist.population.limbmodel import LimbModel

LIMIT_MB, TIMEOUT_S = 50, 30  # for each file, so that a wrong address can't fill the memory or hang
CHUNK_BYTES = 65_536  # between chances to cancel
DOWNLOADING = 0.7  # of the work


def find_download(name: str) -> Download:
    """The published model of this name, in any letter case."""
    if name.lower() not in (known := downloads()):
        raise InputError(unknown_name("published model", name, known))
    return known[name.lower()]


def fetch_model(name: str, source: StrPath | None = None, *, progress: Progress = silent) -> LimbModel:
    """Download a published model and convert it. `save_model` installs it.

    `source` is a folder that has its files, or a mirror's address. The checksums hold for those too.
    """
    download, files = find_download(name), {}
    source = download.url if source is None else source
    for index, (file, checksum) in enumerate(download.checksums.items()):
        report = partial(progress, f"Reading {file}", DOWNLOADING * index / len(download.checksums))
        report()
        remote = isinstance(source, str) and source.startswith(("https://", "http://"))
        place = f"{str(source).rstrip('/')}/{file}" if remote else _on_disk(Path(source), file, download)
        with about(place):
            files[file] = (
                _downloaded(place, report) if isinstance(place, str) else read_bytes(place, LIMIT_MB)
            )
            if hashlib.sha256(files[file]).hexdigest() != checksum:
                raise InputError(
                    f"its checksum isn't that of the published file. Get it again from {download.url}"
                )
    model = download.convert(files, within(progress, DOWNLOADING, 1))
    return replace(model, licence=download.licence, citation=download.citation)


def _on_disk(folder: Path, file: str, download: Download) -> Path:
    """The folder may be the one with the files, or the copy of the repository that holds that one."""
    inner = folder / download.url.rstrip("/").rpartition("/")[2]
    return (inner if inner.is_dir() else folder) / file


class _Sink(io.BytesIO):
    """Stops a download that is too large, or that the caller cancels."""

    def __init__(self, report: Callable[[], None]) -> None:
        super().__init__()
        self.report = report

    def write(self, chunk: Any) -> int:
        self.report()
        check_size(self.tell() + len(chunk), LIMIT_MB)
        return super().write(chunk)


def _downloaded(url: str, report: Callable[[], None]) -> bytes:
    sink = _Sink(report)
    try:
        with urlopen(url, timeout=TIMEOUT_S) as response:
            shutil.copyfileobj(response, sink, CHUNK_BYTES)
    except (OSError, ValueError, HTTPException) as error:
        cause = f"the server answered {error.code}" if isinstance(error, HTTPError) else type(error).__name__
        raise InputError(
            f"it can't be downloaded ({cause}). Check the connection, or give a folder with its files.",
            argument="from",
        ) from None
    return sink.getvalue()
