"""What a plugin tells the core about one level of amputation."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from socketassist.core.drawing import Drawing
from socketassist.core.evidence import Basis, Cited, Figure
from socketassist.core.flags import Flag
from socketassist.core.patient import Patient
from socketassist.core.tape import TapeMeasure
from socketassist.geometry.arrays import Array
from socketassist.population.anatomy import Anatomy
from socketassist.population.population import Population
from socketassist.population.regression import Regression
from socketassist.population.specimen import Specimen

FittedLimb = TypeVar("FittedLimb")  # always `Limb`, which holds its level and so can't be imported here


@dataclass(frozen=True)
class LandmarkSpec:
    """A landmark that every limb of a level has."""

    name: str
    outwards: tuple[float, float, float] | None  # from the bone to the skin; None for the limb's tip
    near_joint: bool  # these settle the pose; the others follow from the shape model
    aliases: tuple[str, ...] = ()  # as other programs call it, the usual AOP name first
    # How far under the skin it usually lies. A mark on the skin then stands for the point below it.
    depth_mm: float = 0.0


@dataclass(frozen=True)
class Measure(Cited):
    """A measure of the limb, and how it is spread in a reference group."""

    label: str
    unit: str
    mean: float
    sd: float
    basis: Basis
    source: str

    def shown(self, value: float) -> str:
        """A value with its unit."""
        return f"{value:.0f} {self.unit}" if self.unit else f"{value:.2f}"


@dataclass(frozen=True)
class Predictor(Cited):
    """A regression of a socket's descriptor on its limb's."""

    label: str
    unit: str
    line: Regression
    predicted_r2: float
    mape_percent: float
    basis: Basis
    source: str
    mape_interval: tuple[float, float] | None = None  # its 95 % confidence interval


@dataclass(frozen=True)
class Recommendation:
    """The template that suits a limb, and why."""

    template: str
    leaning: Mapping[str, float]  # each style's share; they add up to 1
    reasons: tuple[str, ...]


def _nothing(*arguments: object) -> dict[Any, Any]:
    return {}


@dataclass(frozen=True)
class Level(Generic[FittedLimb]):
    """A level of amputation, which a plugin gives to `register_levels`. See docs/plugins.md.

    Everything in it is about a right limb in millimetres: the joint at the origin, z proximal, -y anterior.
    The parts with a default are optional. `Any` stands for a type that this module can't import.
    """

    name: str
    joint: str  # as messages call it
    landmarks: tuple[LandmarkSpec, ...]
    datum: str  # the landmark from whose level length and volume are taken
    settling: tuple[str, ...]  # landmarks to ask for: the first gives the joint's level, all give its facing
    girth_mm: tuple[Figure, Figure]  # the least and the most at the joint, which settle a scan's units
    measures: Mapping[str, Measure]  # references for some of the keys of `measure`
    measure: Callable[[Array, float], dict[str, float]]  # of a skin grid and its datum's height
    population: Callable[[], Population]
    synthetic: Callable[[int | None], Specimen]  # a member of the population by number, or the demo's limb
    segment_length_mm: Callable[[Patient], float | None]
    recommend: Callable[[FittedLimb], Recommendation]
    adult_girth_mm: Figure | None = None  # the usual at the joint, which tells a child's limb from an adult's
    folds: bool = False  # the joint bends so far that a short limb may stick out sideways from it
    # Further points on the skin, in the limb's frame, from which templates may place things.
    places: Mapping[str, Callable[[FittedLimb], Array]] = field(default_factory=dict)
    classes: Callable[[FittedLimb], Mapping[str, str]] = _nothing
    # Descriptors of a skin or a socket grid below a height, and what each predicts of the socket.
    describe: Callable[[Array, float], dict[str, float]] = _nothing
    predictors: Mapping[str, Predictor] = field(default_factory=dict)
    anatomy: Anatomy | None = None  # without it, models of this level are built from skin alone
    # From a `Scene` to a `PoseEstimate`. The default, `locate_by_marks`, needs no joint in view.
    locator: Callable[[Any], Any] | None = None
    # What may be drawn on the limb, beyond a ring, a cross or a hatched patch on each landmark.
    drawings: Sequence[Drawing] = ()
    # How far a search looks along the limb from its tip, and out from its axis. Without it, far enough for
    # the population's largest limbs. Trained networks depend on it, so a level that has them must state it.
    extent_mm: tuple[float, float] | None = None
    deepest_carve_mm: float = 20.0  # a template that asks for more is refused as a slip
    tape_measures: Sequence[TapeMeasure] = ()  # beyond girths, widths and the length. See `Limb.tape_mm`
    finding_datum: str = ""  # how to hold the limb and feel for the datum, for whoever takes the measures

    # Given a limb and a `Liner`: the template that the liner calls for, if it calls for one.
    recommend_for_liner: Callable[[FittedLimb, Any], Recommendation | None] | None = None
    # Given a limb, and `gentle_depths`, `soft_end` and `growth_room` by keyword: its `ChildAllowance`.
    child_allowance: Callable[..., Any] | None = None

    templates: Sequence[Path] = ()  # TOML files, as are the next two. Each is known by its file's stem
    suspensions: Sequence[Path] = ()
    revision_rules: Sequence[Path] = ()
    # Of a `Layout`: a zone's name and its `Target`, for each depth that depends on the limb.
    zone_targets: Callable[[Any], Iterable[tuple[str, Any]]] = _nothing
    # For each `shape` that a zone may name: what the `zone_shape` hook would give.
    zone_shapes: Mapping[str, Callable[..., Array]] = field(default_factory=dict)
    check_limb: Callable[[FittedLimb], Iterable[Flag]] = _nothing
    # The landmarks that a socket's own shaping shows, in the limb's frame, for a scan of a socket or a mould.
    socket_landmarks: Callable[[FittedLimb], Mapping[str, Array]] = _nothing
    check_socket: Callable[[Any], Iterable[Flag]] = _nothing  # of a `Review`
    shell_builder: Any = None  # a `ShellBuilder`. Without one, an even wall stands on a pedestal
    tissue: Callable[[FittedLimb], Any] | None = None  # its `Tissue`, without which no load is estimated
    # The `LoadCase`s for a patient of this weight in kg. The first is the default.
    load_cases: Callable[[FittedLimb, float], Iterable[Any]] = _nothing

    @property
    def tip(self) -> str:
        """The name of the landmark at the limb's end."""
        return next(spec.name for spec in self.landmarks if spec.outwards is None)

    def depth_mm(self, name: str) -> float:
        """How far under the skin a landmark usually lies. Any other place lies on it."""
        return next((spec.depth_mm for spec in self.landmarks if spec.name == name), 0.0)

    def landmark_named(self, text: str) -> str | None:
        """The landmark that a user or a file means, whatever the case and the spacing."""
        wanted = plain_name(text)
        return next((s.name for s in self.landmarks if wanted in map(plain_name, (s.name, *s.aliases))), None)


def plain_name(text: str) -> str:
    """In lower case, with underscores for spaces and hyphens."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def listed(words: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def capitalised(words: str) -> str:
    """With a capital first letter, and any others kept."""
    return words[:1].upper() + words[1:]


def spoken(name: str) -> str:
    """A name as it stands in a sentence."""
    return name.replace("_", " ")


def lower_first(label: str) -> str:
    """A label as it stands in a sentence. Capitals after its first, as in "K3" or "A-P", stay."""
    return label[:1].lower() + label[1:]
