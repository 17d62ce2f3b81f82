"""The state that the server sends. `.ci/page` generates the page's types from these models."""

import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, InstanceOf, WithJsonSchema

from socketassist.case.version import Inspection
from socketassist.core.flags import Severity
from socketassist.design.controls import Control
from socketassist.forms import form as forms
from socketassist.mechanics.load import ZoneLoad
from socketassist.mechanics.preview import ZonePreview
from socketassist.output.pictures.tape_guide import TapeGuide
from socketassist.socket.girths import GirthRow
from socketassist.studio.wire import Packed, Parts

Floats = Annotated[InstanceOf[Packed], WithJsonSchema({"tsType": "Float32Array"})]
Indices = Annotated[InstanceOf[Packed], WithJsonSchema({"tsType": "Uint32Array"})]
Levels = Annotated[InstanceOf[Packed], WithJsonSchema({"tsType": "Uint8Array"})]

Vector = list[float]
Choices = list[tuple[str, str]]  # each name, with its words


class Shown(BaseModel):
    @classmethod
    def of(cls, source: object, /, **given: Any) -> Self:
        """With each field that isn't given taken from the attribute of that name."""
        return cls(
            **{name: getattr(source, name) for name in cls.model_fields.keys() - given.keys()}, **given
        )


class Problem(Shown):
    message: str
    code: str
    argument: str = ""  # the one that would settle it


class Field(Shown):
    name: str
    label: str
    kind: forms.Kind
    unit: str
    about: str
    blank: str
    choices: Choices
    limits: tuple[float, float] | None
    needed: bool
    group: str
    text: str


class Form(Shown):
    title: str
    about: str
    fields: list[Field]

    @classmethod
    def drawing(cls, form: forms.Form) -> Self:
        fields = [
            Field.of(each, choices=list(each.choices.items()), text=form.texts.get(each.name, ""))
            for each in form.fields
        ]
        return cls.of(form, fields=fields)


class Pose(Shown):
    """Which way is up, and the box that the camera frames."""

    up: Vector
    front: Vector
    lateral: Vector
    centre: Vector
    size: Vector


class Surface(Parts):
    positions: Floats
    faces: Indices
    colours: Levels | None = None


class Mould(Surface):
    above: Floats  # each vertex's height over the trimline
    field: Floats | None = None  # what the legend colours
    trimline: Floats
    trimline_on_limb: Floats
    handles: dict[str, Vector]
    outlines: dict[str, list[Vector]]  # each drawn one, by its control's key


class PlacedPart(Surface):
    material: str


class Assembly(Parts):
    parts: dict[str, PlacedPart]
    pose: Pose
    plumb_lines: list[list[Vector]]


class Legend(Shown):
    unit: str
    ends: tuple[str, str]
    range: tuple[float, float]
    ramp: list[Vector]


class Section(Shown):
    row: GirthRow
    limits: tuple[float, float]
    sides: tuple[str, str]
    lines: dict[str, list[list[Vector]]]
    ring: list[Vector]


class Landmark(Shown):
    name: str
    words: str
    position: Vector | None
    source: str | None
    sd_mm: float | None = None
    needed: bool = False


class Flag(Shown):
    key: str
    code: str
    severity: Severity
    subject: str
    message: str
    advice: str
    source: str
    about_limb: bool
    required: bool  # it can't be acknowledged
    confirmable: bool  # confirming the landmarks would deal with it
    control: str | None  # the key of the one that it is about
    note: str | None  # None until it is acknowledged
    position: Vector | None


class LoadFigures(Shown):
    caveat: str
    sink_mm: float
    sink_range_mm: tuple[float, float]
    end_share: float
    zones: dict[str, ZoneLoad]


class Load(Shown):
    cases: Choices
    figures: LoadFigures | None
    preview: dict[str, ZonePreview] | None  # until there are figures
    error: str | None


class Strength(Shown):
    verdict: str
    caveat: str
    rows: list[tuple[str, str, str]]  # each test, with its load and its safety factor


class Difference(Shown):
    edits: list[str]
    volume_change_percent: float
    girths: list[tuple[float, float, float]]  # each level, with its girth before and now
    doubts: list[str]
    load_changes: list[str] | None
    load_caveat: str
    load_pending: bool


class PrintedPart(Shown):
    label: str
    mass_g: float
    size_mm: Vector


class Dimension(Shown):
    label: str
    shown: str  # as the report has it
    about: str


class Manufacture(Shown):
    parts: list[PrintedPart] = []
    dimensions: list[Dimension] = []
    not_made: list[str] = []  # a sentence for each thing that the parts lack
    failures: dict[str, str] = {}  # the other files that can't be made, and why


class Making(Shown):
    settings: Form
    from_files: list[str]  # the choices for which a file of the user's own will do too
    about_settings: list[str]  # the keys of the flags that one of the settings has caused
    note: str
    code: str
    manufacture: Manufacture | None
    files: Literal["none", "current", "held_back", "outdated"]
    folder: Path
    printed: bool | None  # None unless it is a patient's limb that waits for its print or its fitting
    stage: str
    frozen: bool
    has_order: bool  # among its current files
    outdates: str  # a warning, while another version's files are current
    has_other_leg: bool
    inspection: Inspection | None  # the latest of its finished socket
    has_map: bool  # whether that was made in this session


class Visit(Shown):
    number: int
    date: datetime.date
    lines: list[str]  # what it says, and then each correction
    withdrawn: bool


class Version(Shown):
    number: int
    parent: int | None
    date: datetime.date | None
    reasons: list[str]
    accepted: bool
    code: str  # once it is frozen
    visits: list[Visit]
    typed: bool  # whether it has a fitting that hasn't been recorded
    stage: str
    making: list[str]  # its order, and each check of its finished socket


class FindingKind(Shown):
    kind: str
    label: str
    needs_place: bool
    has_place: bool


class PlacedFinding(Shown):
    words: str
    label: str
    position: Vector | None


class Change(Shown):
    name: str
    key: str  # of its control. Two changes to one control undo each other
    tick: str  # what its tick is kept under, which says nothing of the change
    label: str
    before: float
    after: float
    unit: str
    reason: str
    source: str
    taken: bool


class Revision(Shown):
    changes: list[Change]
    realigns: bool
    conflicts: list[str]
    alerts: list[str]
    advice: list[str]


class Fitting(Shown):
    form: Form
    typed: bool  # whether there is anything in the form
    corrects: int | None
    kinds: list[FindingKind]
    places: Choices
    unplaced: str | None  # the kind of a finding that waits for its place
    drafted: list[PlacedFinding]
    recorded: list[PlacedFinding]
    last: str | None  # the version's last fitting, in words
    intended_ply: int
    stop_wearing: str | None  # while the skin is broken
    suggests_accepting: bool
    reasons_to_ask: list[str]  # before it is accepted
    definitive: Form | None  # if that is the next step
    revision: Revision | None
    error: str | None
    versions: list[Version]


class Inputs(Shown):
    patient: Form
    limb: Form
    tape: Form | None  # once the level is known
    has_tape: bool
    from_measures: str = ""  # for a limb that has no scan: that, and how sure its skin is


class OpenCase(Shown):
    side: Literal["left", "right"]
    datum: str
    has_weight: bool
    has_test_loads: bool  # so that its strength can be estimated
    coloured: bool
    has_scan: bool
    has_bones: bool
    number: int
    numbers: list[int]
    frozen: bool
    balanced: bool
    strokes: int
    trimmed: list[str]  # the zones that the brim cuts
    drawn_trimline: bool
    confirming: str  # what the user says by confirming the landmarks
    confirmed: str  # the confirmation that stands, if one does
    all_palpated: bool  # so that there is nothing left to confirm


class History(Shown):
    saved: bool
    save_problem: str
    outdated_files: str  # those that a change has just renamed
    outdated_versions: list[int]  # whose files those are
    outdated_order: bool  # whether a fabricator must be told, which the page mustn't fold away
    stale_reports: str  # those that it couldn't
    locked_by: str
    can_undo: bool
    can_redo: bool


class Job(Shown):
    kind: str
    step: str
    share: float


class Status(Shown):
    stage: Literal["unreachable", "patients", "patient", "measures", "details", "marking", "case"]
    opened: int
    borrowed: bool
    name: str  # the patient's
    patient: str | None  # their id. A case in a file of its own has none
    limb: str | None
    limb_title: str
    incoming: str | None  # the name of a scan that has no patient yet
    refusal: Problem | None  # why the new scan can't be fitted, or the patients can't be reached


class State(Parts):
    """What every stage has. What a tab's view doesn't show is None, where that saves time."""

    session: Status
    job: Job | None
    under_way: list[str] = []
    inputs: Inputs | None = None
    landmarks: list[Landmark] = []
    guide: TapeGuide | None = None  # for a limb that is being measured
    pose: Pose | None = None
    scan: Surface | None = None


class CaseState(State):
    case: OpenCase
    history: History
    style: Form | None
    interface: str  # in words
    recommended: str | None  # the name of a style. A copy has none
    reasons: list[str]  # for that
    flags: list[Flag]
    checked: bool  # whether the flags of the shell and the load are among them yet
    controls: list[Control]
    girths: list[GirthRow]
    girths_above_brim: str
    length_unit: str  # in which the girths and the section are shown. Their figures here are in millimetres
    line: list[Vector]
    mould: Mould
    legend: Legend | None
    bones: Surface | None
    shell: Assembly | None
    section: Section | None
    load: Load | None
    strength: Strength | None  # once the shell is built
    balance: Revision | None
    difference: Difference | None
    difference_error: str | None
    making: Making | None
    fitting: Fitting | None
