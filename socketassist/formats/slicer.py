"""3D Slicer's point lists: .mrk.json, the older .fcsv, and its table of control points.

Slicer reads and writes mesh files as LPS, so RAS points are half a turn from the scan's own.
"""

from collections.abc import Iterator
from typing import Any

from socketassist.core.errors import InputError

LPS, RAS = (1, 1, 1), (-1, -1, 1)
SYSTEMS = {"LPS": LPS, "1": LPS, "RAS": RAS, "0": RAS}  # before version 4.11, .fcsv had numbers
MM_PER_UNIT = {"mm": 1.0, "um": 0.001}  # the only two that its schema allows
FCSV_COLUMNS = "id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID"
SlicerPoints = Iterator[tuple[str, Any, tuple[float, ...]]]  # label, position, and each axis's factor


def markup_points(markups: list[dict[str, Any]]) -> SlicerPoints:
    """The placed points of a .mrk.json file's markups."""
    for markup in markups:
        unit = markup.get("coordinateUnits", "mm")
        unit = unit[0] if isinstance(unit, list) else unit  # a code, its scheme and its meaning
        if unit not in MM_PER_UNIT:
            raise InputError(f"its unit {str(unit)[:20]!r} isn't known. Save the point list again in mm.")
        factors = tuple(MM_PER_UNIT[unit] * sign for sign in _system(markup.get("coordinateSystem", "LPS")))
        for point in markup.get("controlPoints", ()):
            if point.get("positionStatus", "defined") == "defined":
                yield str(point["label"]), point["position"], factors


def is_table(rows: list[list[str]]) -> bool:
    """Whether rows are an .fcsv file, under whatever name, or Slicer's table of control points."""
    return bool(_remarks(rows).keys() & {"markups fiducial file version", "coordinatesystem"}) or any(
        map(_axes, rows)
    )


def table_points(rows: list[list[str]]) -> SlicerPoints:
    """The placed points in rows for which `is_table` holds."""
    remarks = _remarks(rows)
    start, header = next(
        ((line, row) for line, row in enumerate(rows, 1) if _axes(row)),
        (0, remarks.get("columns", FCSV_COLUMNS).split(",")),
    )
    axes, names = _axes(header) or "xyz", [name.strip().lower() for name in header]
    signs = _system(remarks.get("coordinatesystem", "RAS") if axes == "xyz" else axes)
    for line, row in enumerate(rows[start:], start + 1):
        cells = dict(zip(names, row, strict=False))
        if not any(row[1:]) or row[0].startswith("#") or row == header:
            continue
        if (start and any(row[len(header) :])) or not cells.keys() >= {"label", *axes}:
            raise InputError(f"line {line} doesn't match its columns. Save the point list again.")
        if not cells["label"]:
            raise InputError(f"line {line} has no label. Name the point after its landmark, or remove it.")
        if cells.get("defined", "1").lower() not in ("0", "false"):
            yield cells["label"], [cells[axis].replace(",", ".") for axis in axes], signs


def _remarks(rows: list[list[str]]) -> dict[str, str]:
    """Lines such as `# CoordinateSystem = RAS`."""
    pairs = (",".join(row).lstrip("#").partition("=") for row in rows if row and row[0].startswith("#"))
    return {key.strip().lower(): value.strip(" ,") for key, _, value in pairs}


def _axes(row: list[str]) -> str:
    names = {cell.lower() for cell in row}
    return next((axes for axes in ("lps", "ras") if names >= {"label", *axes}), "")


def _system(name: str) -> tuple[int, int, int]:
    if name.upper() not in SYSTEMS:
        raise InputError(f"its coordinate system {name[:20]!r} isn't LPS or RAS. Save the point list again.")
    return SYSTEMS[name.upper()]
