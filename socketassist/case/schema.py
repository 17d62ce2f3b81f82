"""What a case file holds, key by key. This is the format: a change here needs a new version and a migration.

Templates, liners, edits, fabrication settings and fittings are stored under the keys that users type.
"""

import datetime
from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter
from typing_extensions import TypedDict

from socketassist.case.version import Acceptance, Acknowledgement, Inspection, LimbFacts, VisitEntry
from socketassist.core.edits import Edits
from socketassist.core.flags import Flag
from socketassist.core.interface import Interface
from socketassist.core.level import Recommendation
from socketassist.core.limb import (
    BoneEstimate,
    FitQuality,
    Landmark,
    Limb,
    ModeScore,
    ScannedSocket,
    ScanQuality,
    SimilarLimb,
)
from socketassist.core.patient import Activity, Patient, Skin
from socketassist.core.scan import Scan
from socketassist.core.tape import Tape, TapeReading
from socketassist.core.template import Template
from socketassist.design.depths import Target
from socketassist.design.library_advice import LibraryAdvice, PastCase
from socketassist.design.plan import Plan
from socketassist.fabrication.parts import Dimension, Part, Shell
from socketassist.fabrication.settings import Fabrication
from socketassist.fitting.kept_scan import SampledScan
from socketassist.formats.stored_keys import StoredKeys
from socketassist.geometry.arrays import Array
from socketassist.geometry.chart import Chart
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh
from socketassist.geometry.spine import Spine
from socketassist.strength.result import Strength, WeakPlace

_OF_A_SCAN = (
    "vertices faces units side landmarks stated_units mould synthetic colours rectified missing_colour"
)
KEYS: dict[type, StoredKeys] = {
    Limb: StoredKeys(
        "side model synthetic_model frame scale chart local_bones landmarks measures similar scan fit modes "
        "bone_estimate tape colours scanned_socket"
    ),
    Scan: StoredKeys(_OF_A_SCAN),
    ScannedSocket: StoredKeys("trimline base holes wall_mm"),
    SampledScan: StoredKeys(f"{_OF_A_SCAN} sample_points sample_colours"),
    Shell: StoredKeys(
        "parts bench plumb_lines least_wall_mm flare_length_mm build_height_mm overhang_mm2 undercut_mm "
        "dimensions flags strength"
    ),
    Strength: StoredKeys("material weight_kg activity weakest fatigue usage flags"),
    WeakPlace: StoredKeys("safety_factor position place load_case load_n stress_mpa"),
    Part: StoredKeys("name label mesh frame material density_g_ml"),
    Dimension: StoredKeys("key label value unit about"),
    Patient: StoredKeys("name height_cm age_years sex weight_kg skin activity tissue"),
    Frame: StoredKeys("origin axes"),
    Chart: StoredKeys("spine radii edge"),
    Spine: StoredKeys("centres axes fronts cap"),
    Mesh: StoredKeys("vertices faces"),
    Landmark: StoredKeys("position sd_mm source spread"),
    SimilarLimb: StoredKeys("id distance source measures"),
    ScanQuality: StoredKeys(
        "units units_source faces removed_pieces removed_area_mm2 removed_faces filled_area_mm2 "
        "filled_percent noise_mm smoothing_mm synthetic tape_scale"
    ),
    FitQuality: StoredKeys(
        "rms_mm model_rms_mm flexion_deg height_sd_mm rotation_sd_deg confidence other_side against_marks "
        "resembles"
    ),
    Flag: StoredKeys("code severity subject message advice source value expected position"),
    ModeScore: StoredKeys("mode variance_percent score_sd percentile words"),
    BoneEstimate: StoredKeys("model synthetic_model method sd_mm"),
    Tape: StoredKeys("readings"),
    TapeReading: StoredKeys("measure below_mm mm"),
    Plan: StoredKeys("recommendation targets gross trim precedent"),
    Recommendation: StoredKeys("template leaning reasons"),
    Target: StoredKeys("depth_mm flag"),
    LibraryAdvice: StoredKeys(
        "used reason cases synthetic learned_error_mm template_error_mm ranges similar"
    ),
    PastCase: StoredKeys("id distance style comfort measures zones socket depth trim"),
}
# These are other patients' shapes, which mustn't travel with a case.
NEVER_WRITTEN = {PastCase: ("socket", "depth", "trim")}
_ARRAYS_ALLOWED = ConfigDict(arbitrary_types_allowed=True, defer_build=True)


class StoredChoice(BaseModel):
    """What was asked of the proposal."""

    model_config = _ARRAYS_ALLOWED

    template: Template | None = None
    suspension: str | None = None
    library: str | None = None


class StoredContent(BaseModel):
    """A version's design and settings. It is a blob, which needs its limb's."""

    model_config = _ARRAYS_ALLOWED

    template: Template
    choice: StoredChoice = Field(default_factory=StoredChoice)
    interface: Interface
    plan: dict[str, Any]  # a `Plan`
    edits: Edits
    socket: Array  # the radii on the limb's chart, so that a later release opens the very same socket
    trim: Array | None = None
    brushed: tuple[Array, Array] | None = None  # what the strokes add up to, which is slow to work out
    fabrication: Fabrication


class StoredVersion(BaseModel):
    """`Version` says what each of these is."""

    model_config = _ARRAYS_ALLOWED

    number: int
    parent: int | None
    date: datetime.date | None
    reasons: tuple[str, ...]
    note: str
    patient: dict[str, Any]  # a `Patient`
    limb: LimbFacts
    acknowledgements: dict[str, Acknowledgement]
    visit_log: tuple[VisitEntry, ...]
    draft_visit: dict[str, Any]
    decisions: dict[str, tuple[str, str, str, str]]
    seal: str
    made: datetime.date | None
    earlier_format: int | None
    ordered: datetime.date | None = None
    inspections: tuple[Inspection, ...] = ()
    revised_from: str = ""
    content: str  # a blob's name
    parts: str | None  # and another's


class StoredBlob(BaseModel):
    model_config = _ARRAYS_ALLOWED

    data: Array
    needs: dict[str, str]  # other blobs' names, by their roles


class LatestDetails(TypedDict, total=False):
    weight_kg: float | None
    activity: Activity | None
    skin: Skin | None


class StoredCase(BaseModel):
    model_config = _ARRAYS_ALLOWED

    id: str
    versions: list[StoredVersion]
    open: int  # the version's number
    acceptances: tuple[Acceptance, ...]
    released: int | None
    patient_id: str = ""
    reported: dict[str, str] = {}
    details: LatestDetails = {}
    blobs: dict[str, StoredBlob]


def compact(values: Array) -> Array:
    """As 32-bit numbers, if that loses nothing."""
    single = values.astype(np.float32)
    return single if np.allclose(single, values, rtol=1e-13, atol=0) else values


def written(value: Any) -> Any:
    """A value with each of the types in `KEYS` as a table of its keys."""
    if isinstance(value, Mesh):
        value = Mesh(compact(value.vertices), value.faces.astype(np.int32))
    if keys := KEYS.get(type(value)):
        withheld = NEVER_WRITTEN.get(type(value), ())
        return {key: written(item) for key, item in keys.write(value).items() if key not in withheld}
    if isinstance(value, Mapping):
        return {name: written(item) for name, item in value.items()}
    return [written(item) for item in value] if isinstance(value, tuple | list) else value


def read(kind: type, table: Mapping[str, Any], **others: Any) -> Any:
    """The value of a type in `KEYS`, with `others` for the attributes that aren't stored.

    Raises `ValueError` or `TypeError` if the table isn't one.
    """
    if kind is Mesh:
        return Mesh(table["vertices"].astype(float), table["faces"].astype(np.int64))
    hints = _hints(kind)
    return kind(**{name: _read(hints[name], item) for name, item in KEYS[kind].read(table).items()}, **others)


def _read(hint: Any, stored: Any) -> Any:
    origin, inner = get_origin(hint), next((arg for arg in get_args(hint) if arg in KEYS), None)
    if hint in KEYS:
        return read(hint, stored)
    if inner is None:
        return _adapter(hint).validate_python(stored)
    if origin in (Union, UnionType):
        return None if stored is None else read(inner, stored)
    if origin is Mapping:
        return {name: read(inner, item) for name, item in dict(stored).items()}
    return tuple(read(inner, item) for item in stored)


@cache
def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind)


@cache
def _adapter(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(hint, config=ConfigDict(arbitrary_types_allowed=True))
