"""A scan with all that was typed about it, and the way from those to a first design."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from socketassist.core.limb import Limb
from socketassist.core.patient import Patient
from socketassist.core.progress import Progress, silent
from socketassist.core.scan import Scan
from socketassist.core.tape import Tape
from socketassist.design.proposal import Design, propose_socket
from socketassist.fitting.fit import fit_limb
from socketassist.formats.models import ModelChoice
from socketassist.geometry.grid import grid_mesh
from socketassist.modelling.synthetic import synthetic_scan
from socketassist.socket.styles import Style


@dataclass(frozen=True)
class Intake:
    """The arguments of `fit_limb` and `propose_socket`, kept so that either can be run again.

    A front end holds one while a scan is refused, and tries `replace(intake, landmarks=...)` next.
    """

    scan: Scan
    level: str
    side: str | None = None
    patient: Patient = field(default_factory=Patient)
    landmarks: Mapping[str, Any] = field(default_factory=dict)  # marks, in the scan's own units
    tape: Tape | None = None
    model: ModelChoice = "builtin"
    template: Style = None
    liner_mm: float = 0.0
    suspension: str | None = None
    as_is: bool = False
    library: Path | None = None
    source: Path | None = None  # the scan's file, after which the case and its folder are named

    @classmethod
    def demo(cls, level: str) -> "Intake":
        """A synthetic patient, with no file."""
        return cls(synthetic_scan(level), level, patient=Patient("Synthetic demo patient"))

    @classmethod
    def of(cls, design: Design) -> "Intake":
        """For a design whose scan is gone: its charted skin stands in, in millimetres, with its marks."""
        limb = design.limb
        rings = int(limb.chart.edge.max())
        skin = limb.frame.place(grid_mesh(limb.chart.points[:rings], open_top=True))
        colours = None
        if limb.colours is not None:
            nodes = limb.colours[:rings].reshape(-1, 3)
            colours = nodes[[*range(len(nodes)), 0]]  # the mesh has one more vertex, at the tip
        scan = Scan(skin.vertices, skin.faces, "mm", synthetic=limb.scan.synthetic, colours=colours)
        marks = {name: mark.position for name, mark in limb.landmarks.items() if mark.source == "marked"}
        return cls(scan, limb.level.name, limb.side, limb.patient, marks, limb.tape, limb.model)

    def for_later(self, scan: Scan) -> "Intake":
        """For a later scan of the limb: the patient and the style hold, but not the marks or the tape."""
        return replace(self, scan=scan, landmarks={}, tape=None)

    def fit(self, progress: Progress = silent) -> Limb:
        """Raises `LandmarksNeededError` where marks would settle the anatomy."""
        return fit_limb(
            self.scan,
            self.level,
            self.side,
            landmarks=self.landmarks,
            patient=self.patient,
            model=self.model,
            tape=self.tape,
            progress=progress,
        )

    def propose(self, limb: Limb) -> Design:
        """The first proposal for the fitted limb."""
        library = None
        if self.library:
            from socketassist.clinic.library import Library  # slow to import, and seldom needed

            library = Library(self.library)
        return propose_socket(
            limb,
            self.template,
            liner_mm=self.liner_mm,
            library=library,
            suspension=self.suspension,
            as_is=self.as_is,
        )
