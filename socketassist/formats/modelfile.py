"""A model's file: an archive of JSON and arrays, which is checked in full before it is used."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from socketassist.core import registry
from socketassist.core.errors import InputError
from socketassist.core.evidence import Basis, Figure
from socketassist.formats.archive import archive_bytes, read_archive
from socketassist.formats.stored_keys import StoredKeys
from socketassist.geometry.grid import node_areas
from socketassist.population.limbmodel import LimbModel
from socketassist.population.model import MIN_MODE_MM, ShapeModel
from socketassist.population.prediction import Method

FORMAT = 1
LIMIT_MB = 100
MIN_MEMBERS, MAX_MEMBERS, MAX_MODES, MAX_POINTS = 3, 5000, 300, 20_000
LARGEST_MM, LARGEST_SCORE, MAX_FLEXION_DEG = 2000, 100, 250
NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}"
DAMAGED = "its content doesn't make a model ({}). Build, fetch or copy the model again."

_Text = Annotated[str, Field(max_length=1000)]
_Millimetres = Annotated[float, Field(ge=0, le=LARGEST_MM)]


class _Figure(BaseModel):
    value: float
    basis: Basis
    source: str


class _Stored(BaseModel):
    """The keys and limits of format 1."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, arbitrary_types_allowed=True)

    name: str = Field(pattern=f"^{NAME}$")
    synthetic: bool
    by_area: bool
    rings: int = Field(ge=8, le=200)
    spokes: int = Field(ge=8, le=200, multiple_of=2)
    cap: int = Field(ge=0, le=200)
    landmark_names: tuple[_Text, ...]
    size_mm: float = Field(ge=10, le=LARGEST_MM)
    mean: np.ndarray
    modes: np.ndarray
    flexion_deg: np.ndarray
    member_scores: np.ndarray
    member_scales: np.ndarray
    bone_faces: dict[_Text, np.ndarray]
    level: _Text
    origin: Literal["built", "fetched"]
    method: Method
    noise_mm: float = Field(ge=0.01, le=LARGEST_MM)
    bone_error_mm: _Millimetres | None
    bone_detail_mm: _Millimetres
    member_names: tuple[_Text, ...]
    drawn_members: bool
    remaining: tuple[_Figure, _Figure] | None
    exclusions: _Text
    licence: _Text
    citation: _Text


SHAPE = StoredKeys(
    "name synthetic mean modes flexion_deg rings spokes cap bone_faces landmark_names size_mm "
    "member_scores member_scales by_area"
)
MODEL = StoredKeys(
    "level origin method noise_mm bone_error_mm bone_detail_mm member_names drawn_members remaining "
    "exclusions licence citation"
)
FIGURE = StoredKeys("value basis source")
_NUMBERS = ("mean", "modes", "flexion_deg", "member_scores", "member_scales")


def model_bytes(model: LimbModel) -> bytes:
    """The content of a model's file."""
    shape = replace(model.shape, modes=model.shape.modes.astype(np.float32))
    remaining = model.remaining and [FIGURE.write(figure) for figure in model.remaining]
    tree = SHAPE.write(shape) | MODEL.write(model) | {"remaining": remaining}
    return archive_bytes("model", FORMAT, tree)


def read_model(data: bytes) -> LimbModel:
    """The model in a file's content. Raises `InputError` if any of it is damaged or implausible."""
    try:
        stored = dict(_Stored.model_validate(read_archive(data, "model", FORMAT, LIMIT_MB)))
    except ValidationError as error:
        where = ".".join(map(str, error.errors()[0]["loc"]))[:60]
        raise InputError(DAMAGED.format(f"{where!r} is wrong")) from None
    stored |= {key: stored[key].astype(np.float32 if key == "modes" else float) for key in _NUMBERS}
    if stored["remaining"]:
        stored["remaining"] = tuple(Figure(**FIGURE.read(dict(end))) for end in stored["remaining"])
    model = LimbModel(shape := ShapeModel(**SHAPE.read(stored)), **MODEL.read(stored))
    _check_layout(model)
    _check_values(shape, registry.get_level(model.level).population().model)
    return model


def _require(holds: bool | np.bool_, cause: str) -> None:
    if not holds:
        raise InputError(DAMAGED.format(cause))


def _check_layout(model: LimbModel) -> None:
    shape = model.shape
    for faces in shape.bone_faces.values():
        _require(faces.dtype in (np.int32, np.int64), "a bone's faces aren't indices")
        _require(faces.shape[1:] == (3,) and 0 < len(faces) < 3 * MAX_POINTS, "a bone's faces are missing")
        _require(faces.min() >= 0 and faces.max() < MAX_POINTS, "a face index is out of range")
    points = max(part.stop for part in shape.parts.values()) + len(shape.landmark_names)
    modes, members = shape.flexion_deg.size - 1, shape.member_scales.size
    sizes = [(points, 3), (modes, points, 3), (modes + 1,), (members, modes), (members,)]
    _require([getattr(shape, key).shape for key in _NUMBERS] == sizes, "its arrays don't match")
    _require(len(model.member_names) in (0, members), "its names don't match its members")
    _require(points <= MAX_POINTS and 0 < modes <= MAX_MODES, "it has too many points, or modes")
    _require(MIN_MEMBERS <= members <= MAX_MEMBERS, "it has too few members, or too many")


def _check_values(shape: ShapeModel, builtin: ShapeModel) -> None:
    # A model that is older than one of its level's landmarks lacks that one, and the fit doesn't need it.
    names = set(shape.landmark_names)
    known = len(names) == len(shape.landmark_names) and names <= set(builtin.landmark_names)
    _require(known and len(names) >= len(builtin.landmark_names) - 1, "its landmarks aren't its level's")
    _require(shape.bone_faces.keys() <= builtin.bone_faces.keys(), "its bones aren't its level's")
    lengths = (shape.mean, shape.modes, shape.flexion_deg)
    _require(max(np.abs(values).max() for values in lengths) < LARGEST_MM, "it is absurdly large")
    _require(np.abs(shape.member_scores).max() < LARGEST_SCORE, "its scores are absurd")
    _require((shape.member_scores.std(0) > 0.1).all(), "its members don't differ")
    _require(((shape.member_scales > 0.1) & (shape.member_scales < 10)).all(), "its sizes are absurd")
    _require(np.ptp(shape.member_scores @ shape.flexion_deg[1:]) < MAX_FLEXION_DEG, "its joints are absurd")
    skin = shape.mean[shape.coarse_nodes]
    _require(np.median(node_areas(skin)) > 0.1 and np.median(skin[..., 2]) < 0, "its skin isn't a limb's")
    _require(all(shape.weights[part].sum() > 0 for part in shape.parts.values()), "a bone has no surface")
    _require((shape.variances > (MIN_MODE_MM / 2) ** 2).all(), "a mode is empty")
