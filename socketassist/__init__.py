"""From a scan of a residual limb to an explained prosthetic socket.

It supports a prosthetist's judgement and is not a certified device.
"""

from socketassist.design.proposal import Design, propose_socket
from socketassist.errors import (
    Cancelled,
    FitError,
    InputError,
    LandmarksNeededError,
    OutputError,
    SocketAssistError,
)
from socketassist.fitting.fit import fit_limb
from socketassist.flags import Flag
from socketassist.formats.landmarks import load_landmarks
from socketassist.formats.meshes import load_scan
from socketassist.formats.templates import load_template
from socketassist.geometry.mesh import Mesh
from socketassist.hookspecs import hookimpl
from socketassist.level import Level, Patient
from socketassist.limb import Landmark, Limb
from socketassist.registry import PluginWarning, levels
from socketassist.results import result, write_design, write_report
from socketassist.review.review import Review
from socketassist.scan import Scan
from socketassist.synthetic import synthetic_scan
from socketassist.template import Template

__all__ = [
    "Cancelled",
    "Design",
    "FitError",
    "Flag",
    "InputError",
    "Landmark",
    "LandmarksNeededError",
    "Level",
    "Limb",
    "Mesh",
    "OutputError",
    "Patient",
    "PluginWarning",
    "Review",
    "Scan",
    "SocketAssistError",
    "Template",
    "fit_limb",
    "hookimpl",
    "levels",
    "load_landmarks",
    "load_scan",
    "load_template",
    "propose_socket",
    "result",
    "synthetic_scan",
    "write_design",
    "write_report",
]
