"""AOP, the cylindrical format of O&P CAD programs and carvers.

Spoke 0 is anterior and spokes run clockwise seen from above, as on the project's own grids.
"""

import io
from collections.abc import Iterator, Mapping
from itertools import islice

import numpy as np

from socketassist.core.errors import InputError
from socketassist.core.scan import Scan, Side, check_face_count, parse_side
from socketassist.geometry.arrays import Array
from socketassist.geometry.grid import grid_mesh

MAX_LANDMARK_POINTS = 10_000


class _Lines:
    """The lines of a file, with errors that say where they are."""

    def __init__(self, data: bytes) -> None:
        self.lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", errors="replace")
        self.number = 0

    def text(self) -> str:
        self.number += 1
        if (line := next(self.lines, None)) is None:
            raise InputError("the AOP file is truncated. Copy or export it again.")
        return line.strip()

    def error(self, expected: str) -> InputError:
        return InputError(f"line {self.number} of the AOP file should be {expected}. Export it again.")

    def numbers(self, count: int, what: str) -> Array:
        values = []
        for line in islice(self.lines, count):
            self.number += 1
            try:
                values.append(float(line.split()[0].replace(",", ".")))
            except (ValueError, IndexError):
                raise self.error(what) from None
            if not abs(values[-1]) < 1e9:
                raise self.error(f"{what}, not NaN or infinite")
        if len(values) < count:
            self.text()
        return np.array(values)

    def count(self, what: str, least: int, most: int) -> int:
        (value,) = self.numbers(1, what)
        if value != int(value) or not least <= value <= most:
            raise self.error(f"{what}, a whole number from {least} to {most:,}")
        return int(value)

    def series(self, count: int, what: str) -> Array:
        """Values given by one step, or one by one after a step of 0."""
        (step,) = self.numbers(1, f"the step between {what}")
        values = np.arange(count) * step if step else self.numbers(count, f"one of the {what}")
        if not (np.diff(values) > 0).all():
            raise InputError(f"the AOP file's {what} don't increase. Export it again.")
        return values


def read_aop(data: bytes, units: str | None = None) -> Scan:
    lines = _Lines(data)
    if lines.text() != "AAOP1":
        raise lines.error("AAOP1")
    while lines.text() != "END COMMENTS":
        pass
    if lines.text().upper() != "CYLINDRICAL":
        raise lines.error("CYLINDRICAL")
    if (side := lines.text().upper()) not in ("LEFT", "RIGHT", "NONE"):
        raise lines.error("LEFT, RIGHT or NONE")
    marks = {}
    for _ in range(lines.count("the number of landmarks", 0, MAX_LANDMARK_POINTS)):
        name = lines.text()
        points = lines.count("a landmark's number of points", 0, MAX_LANDMARK_POINTS)
        values = lines.numbers(3 * points, "a landmark's radius, angle or height")
        if points == 1:  # longer ones are lines, which mark no one place
            marks[name] = values[1:]
    angles = lines.series(lines.count("the number of spokes", 3, 10**6), "spoke angles")
    slices = lines.count("the number of slices", 2, 10**8)
    check_face_count(2 * slices * len(angles))
    heights = lines.series(slices, "slice heights")
    radii = lines.numbers(slices * len(angles), "a radius").reshape(slices, -1)
    if radii.min() < 0 or np.ptp(angles) > 360:
        raise InputError(
            "the AOP file has a negative radius, or spokes that go round twice. Export it again."
        )
    if any(line.strip(" \t\n\x1a\0") for line in islice(lines.lines, 10)):
        raise InputError("the AOP file has more radii than its spokes and slices need. Export it again.")

    def on_surface(angle: float, z: float) -> Array:
        # Vendors' landmark radii are unreliable; their angles and heights are good.
        along = [np.interp(angle, angles, row, period=360) for row in radii]
        return _cartesian(np.interp(z, heights, along), angle, z)

    mesh = grid_mesh(_cartesian(radii, angles, heights[:, None]), open_top=True)
    return Scan(
        mesh.vertices,
        mesh.faces,
        units,
        side=None if side == "NONE" else parse_side(side),
        landmarks={name: on_surface(*mark) for name, mark in marks.items()},
        stated_units="mm",
    )


def aop_bytes(
    radii: Array, heights: Array, side: Side, landmarks: Mapping[str, Array], comment: str
) -> bytes:
    """An AOP file of (slices, spokes) radii. The landmarks are points in the cylinder's own coordinates."""

    def field(text: str) -> str:
        return " ".join(text.split())

    lines = ["AAOP1", "AAOP1", f"socketassist: {field(comment)}", "END COMMENTS", "CYLINDRICAL", side.upper()]
    lines.append(str(len(landmarks)))
    for name, (x, y, z) in landmarks.items():
        lines += [
            field(name),
            "1",
            *(f"{value:.3f}" for value in (np.hypot(x, y), np.degrees(np.arctan2(-x, -y)), z)),
        ]
    lines += [str(radii.shape[1]), f"{360 / radii.shape[1]:.6f}", str(len(heights)), "0"]
    lines += [f"{value:.3f}" for value in (*heights, *radii.ravel())]
    return "".join(line + "\r\n" for line in lines).encode("ascii", errors="replace")


def _cartesian(radius: Array | float, degrees: Array | float, z: Array | float) -> Array:
    angle = np.radians(degrees)
    return np.stack(np.broadcast_arrays(-radius * np.sin(angle), -radius * np.cos(angle), z), axis=-1)
