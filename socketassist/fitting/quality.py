"""What was done to the scan."""

from typing import Literal

import numpy as np

from socketassist.core.limb import ScanQuality
from socketassist.core.scan import MM_PER_UNIT, Scan
from socketassist.fitting.charting import Charted
from socketassist.fitting.cleaning import ScanPieces
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array


def scan_quality(scan: Scan, scene: ScanPieces, kept: Array, units: str, charted: Charted) -> ScanQuality:
    source: Literal["file", "inferred"] = "file" if scan.stated_units == units else "inferred"
    filled = float(charted.filled.sum())
    return ScanQuality(
        units=units,
        units_source="given" if scan.units else source,
        faces=len(scan.faces),
        removed_pieces=len(np.unique(scene.piece[~kept])),
        removed_area_mm2=float(scene.mesh.areas[~kept].sum()) * MM_PER_UNIT[units] ** 2,
        removed_faces=scene.removed_faces,
        filled_area_mm2=filled,
        filled_percent=100 * filled / float(grid.node_areas(charted.chart.points).sum()),
        noise_mm=charted.noise_mm,
        smoothing_mm=charted.smoothing_mm,
        synthetic=scan.synthetic,
    )
