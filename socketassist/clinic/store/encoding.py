"""Cases and lessons as bytes. Each is compressed, so damage fails its checksum, and none is a pickle."""

import json
import zlib
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, create_model

from socketassist.clinic.learning.atlas import RINGS, SKIN_STRIDE, SPOKES
from socketassist.clinic.learning.learned_design import Lesson
from socketassist.clinic.notes import Notes
from socketassist.clinic.record import Entry, Shapes
from socketassist.formats.archive import archive_bytes, read_archive
from socketassist.formats.plain import plain

# Each array's shape, and the step to which it is rounded.
ARRAYS = {
    "skin": ((RINGS // SKIN_STRIDE, SPOKES // SKIN_STRIDE, 3), 0.05),
    "depth": ((RINGS, SPOKES), 0.02),
    "usual": ((RINGS, SPOKES), 0.02),
    "trim": ((SPOKES,), 0.01),
    "lift": ((SPOKES,), 0.05),
    "places": ((2, RINGS, SPOKES), 1.0),
}
LESSON_FORMAT, LIMIT_MB = 1, 200


def pack_shapes(shapes: Shapes) -> bytes:
    """Differences between neighbours are small, and their high bytes alike, so they compress well."""
    steps = [np.rint(getattr(shapes, name) / step).astype("<i2") for name, (_, step) in ARRAYS.items()]
    changes = np.concatenate([np.diff(a, axis=0, prepend=np.int16(0)).ravel() for a in steps])
    return zlib.compress(changes.astype("<i2").view(np.uint8).reshape(-1, 2).T.tobytes())


def unpack_shapes(data: bytes) -> Shapes:
    low, high = np.frombuffer(zlib.decompress(data), np.uint8).reshape(2, -1).astype(np.int16)
    parts = np.split(low | high << 8, np.cumsum([np.prod(shape) for shape, _ in ARRAYS.values()])[:-1])
    return Shapes(
        **{
            name: part.reshape(shape).cumsum(0, np.int16) * np.float32(step)
            for part, (name, (shape, step)) in zip(parts, ARRAYS.items(), strict=True)
        }
    )


def pack_entry(entry: Entry) -> bytes:
    return zlib.compress(json.dumps(plain(vars(entry) | {"notes": vars(entry.notes)})).encode())


def unpack_entry(data: bytes) -> Entry:
    values: Mapping[str, Any] = json.loads(zlib.decompress(data))
    return Entry(**{**values, "notes": Notes(**values["notes"])})


def pack_lesson(lesson: Lesson) -> bytes:
    return archive_bytes("lesson", LESSON_FORMAT, {"lesson": lesson})


def unpack_lesson(data: bytes) -> Lesson:
    stored: Any = _schema().model_validate(read_archive(data, "lesson", LESSON_FORMAT, LIMIT_MB))
    return stored.lesson


@cache
def _schema() -> type[BaseModel]:
    return create_model("Stored", __config__=ConfigDict(arbitrary_types_allowed=True), lesson=(Lesson, ...))
