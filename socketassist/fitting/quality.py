"""What was done to the scan, and how sure the fit is."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from socketassist.core.level import Level
from socketassist.core.limb import FitQuality, ScanQuality
from socketassist.core.scan import MM_PER_UNIT, Scan
from socketassist.fitting.charting import Charted
from socketassist.fitting.cleaning import ScanPieces
from socketassist.fitting.pose.refinement import Refined
from socketassist.fitting.pose.search import JointCandidate
from socketassist.fitting.registration import Registered
from socketassist.geometry import grid
from socketassist.geometry.arrays import Array

# The networks know only the generator's limbs. A skin that its model follows less closely gets more doubt.
FAMILIAR_MM, DOUBT_PER_MM = 0.85, 0.5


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


def fit_quality(
    level: Level,
    candidate: JointCandidate,
    joint: Refined,
    fitted: Registered,
    charted: Charted,
    marked: Collection[str],
) -> FitQuality:
    joint_in_view = 1.0 if any(name in marked for name in joint.landmarks) else float(candidate.kinds[2])
    elsewhere = 1 - min(candidate.agreement(joint.pose, shape_alone=True))
    unfamiliar = 1 + DOUBT_PER_MM * max(fitted.rms_mm - FAMILIAR_MM, 0)
    return FitQuality(
        rms_mm=charted.rms_mm,
        model_rms_mm=fitted.rms_mm,
        flexion_deg=fitted.specimen.flexion_deg,
        height_sd_mm=unfamiliar * float(joint.landmark_sd[level.settling[0]][2]),
        rotation_sd_deg=float(np.degrees(joint.pose_sd[5])),
        confidence=min(candidate.agreement(joint.pose)) * joint_in_view,
        other_side=candidate.other_side,
        against_marks=elsewhere * float(candidate.kinds[2]) if marked else 0.0,
    )
