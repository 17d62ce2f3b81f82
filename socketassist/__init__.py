"""From a scan of a residual limb to an explained prosthetic socket.

It supports a prosthetist's judgement and is not a certified device.
"""

from socketassist.design.carrying import carry_over
from socketassist.design.proposal import Design, propose_socket
from socketassist.edits import Edits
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
from socketassist.review.existing import check_socket
from socketassist.review.followup import Comparison, compare_limbs
from socketassist.review.ranking import rank_sockets
from socketassist.review.review import Review, sensitivity
from socketassist.scan import Scan
from socketassist.statistics import leave_one_out, ols
from socketassist.synthetic import synthetic_scan
from socketassist.template import Template

__all__ = [
    "Cancelled",
    "Comparison",
    "Design",
    "Edits",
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
    "carry_over",
    "check_socket",
    "compare_limbs",
    "fit_limb",
    "hookimpl",
    "leave_one_out",
    "levels",
    "load_landmarks",
    "load_scan",
    "load_template",
    "ols",
    "propose_socket",
    "rank_sockets",
    "result",
    "sensitivity",
    "synthetic_scan",
    "write_design",
    "write_report",
]
