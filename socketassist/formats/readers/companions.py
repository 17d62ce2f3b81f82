"""The files that a scan refers to: buffers, materials and images. None outside its folder is opened."""

import posixpath
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from socketassist.core.errors import InputError
from socketassist.formats.files import about, check_size, read_bytes, read_entry

LIMIT_MB = 500
# A NUL in a name is a ValueError, and a loop of links a RuntimeError.
UNREADABLE = (InputError, OSError, ValueError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class Companions:
    """A folder on the disk or a zip, with `inside` the path of the referring file's folder within it."""

    root: Path | zipfile.ZipFile
    inside: str = ""

    def read(self, reference: str, limit_mb: int = LIMIT_MB) -> bytes:
        """The file that a relative path names. Raises `InputError` if it is missing or lies outside."""
        name = self._name(reference)
        if ":" in name or name.startswith(("/", "../")):
            raise _outside()
        if isinstance(self.root, Path):
            if not (self.root / name).resolve().is_relative_to(self.root):
                raise _outside()
            with about(name):
                return read_bytes(self.root / name, limit_mb)
        # Zips made on Windows may differ in case from the reference, and have backslashes.
        for entry in self.root.infolist():
            if entry.filename.replace("\\", "/").lower() == name.lower():
                check_size(entry.file_size, limit_mb)
                return read_entry(self.root, entry)
        raise InputError(f"{name} is missing from it. Export it again.", code="missing_file")

    def optional(self, reference: str, limit_mb: int = LIMIT_MB) -> bytes:
        """A material or an image, or no bytes if it can't be had.

        Exporters often write the path that it had on their own machine, so its bare name is tried too.
        """
        for name in (reference, reference.replace("\\", "/").rpartition("/")[2]):
            try:
                return self.read(name, limit_mb)
            except UNREADABLE:
                continue
        return b""

    def beside(self, reference: str) -> "Companions":
        """The companions of a companion, whose references start from its own folder."""
        folder = posixpath.dirname(self._name(reference))
        return self if ":" in folder or folder.startswith(("/", "..")) else Companions(self.root, folder)

    def _name(self, reference: str) -> str:
        return posixpath.normpath(posixpath.join(self.inside, reference.replace("\\", "/")))


def _outside() -> InputError:
    return InputError(
        "it refers to data outside its own folder, which is not followed. Export it as GLB.",
        code="outside_reference",
    )
