"""The wall, suspension and fitting that a clinic usually chooses, and a proposal that starts with them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median_high

from socketassist.case.case import Case
from socketassist.clinic.history import History
from socketassist.core.evidence import Figure
from socketassist.core.interface import Interface
from socketassist.core.level import spoken
from socketassist.core.limb import Limb
from socketassist.core.template import Template
from socketassist.design.proposal import Design
from socketassist.fabrication.hardware import DistalFitting, built_in
from socketassist.formats.files import StrPath
from socketassist.formats.templates import load_template, suspension_files, template_files
from socketassist.socket.layout import Layout
from socketassist.socket.styles import Style, lay_out

MIN_CHOICES = Figure(3, "assumed", "patients; a choice has no noise, so it takes fewer than a shape does")
NOT_HELD_ON = "no_suspension"  # only a warning, but no default may bring it


@dataclass(frozen=True)
class UsualMaking:
    """The median wall, and the suspension and fitting of over half the patients; None where there is none."""

    wall_mm: float | None
    suspension: str | None
    fittings: Mapping[str, str]  # by suspension, "" for none, since a pin needs its lock

    @classmethod
    def of(cls, histories: Sequence[History]) -> "UsualMaking":
        """From one history for each patient."""
        walls = [history.wall_mm for history in histories if history.wall_mm]
        fittings = {
            held or "": _majority(h.fitting for h in histories if h.suspension == held)
            for held in dict.fromkeys(history.suspension for history in histories)
        }
        return cls(
            median_high(walls) if len(walls) >= MIN_CHOICES.value else None,
            _majority(history.suspension for history in histories),
            {held: fitting for held, fitting in fittings.items() if fitting},
        )


def _majority(choices: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, choices))
    usual = (name for name, count in counts.items() if 2 * count > counts.total() >= MIN_CHOICES.value)
    return next(usual, None)


def with_usual_making(
    usual: UsualMaking | None,
    propose: Callable[[Layout], Design],
    limb: Limb,
    style: Style,
    interface: Interface,
    suspension: StrPath | None,
) -> Design:
    """A proposal with the clinic's usual choices, each left out where it would bring an alert.

    They go in the design's template, as the usual values that any fabrication setting replaces. A suspension
    that was asked for stays, and so does all of a template that isn't a built-in one.
    """
    design, taken = propose(lay_out(limb, style, interface, suspension)), list[str]()
    if usual is None or not _is_built_in(style, limb.level.name):
        return design

    def take(trial: Design, words: str) -> None:
        nonlocal design
        if not ((faults := _faults(trial)) and faults - _faults(design)):
            design = trial
            taken.append(words)

    if suspension is None and usual.suspension in suspension_files(limb.level.name).keys() - {
        design.suspension
    }:
        take(
            propose(lay_out(limb, style, interface, usual.suspension)),
            f"{spoken(usual.suspension)} suspension",
        )
    making, fitting = design.template.making, usual.fittings.get(design.suspension or "")
    if usual.wall_mm and usual.wall_mm != making.wall_mm:
        changed = _made_with(design, wall_mm=usual.wall_mm, least_wall_mm=making.wall_mm)
        take(changed, f"{usual.wall_mm:g} mm wall")
    if fitting and fitting != making.fitting and fitting in built_in(DistalFitting) and not limb.is_child:
        take(_made_with(design, fitting=fitting), f"fitting ({spoken(fitting)})")
    if not (taken and (advice := design.plan.precedent)):
        return design
    reason = f"{advice.reason} It starts with the clinic's usual {' and '.join(taken)}."
    return replace(design, plan=replace(design.plan, precedent=replace(advice, reason=reason)))


def _is_built_in(style: Style, level: str) -> bool:
    if isinstance(style, Template):
        return style.name in template_files(level) and style == load_template(level, style.name)
    return style is None or str(style).lower() in template_files(level)


def _made_with(design: Design, **making: object) -> Design:
    layout, changes = design.review.layout, {"making": design.template.making.model_copy(update=making)}
    style, template = (each.model_copy(update=changes) for each in (layout.style, layout.template))
    layout = replace(layout, style=style, template=template)
    return Design.of(layout, design.plan, design.edits, earlier=design)


def _faults(design: Design) -> set[tuple[str, str]]:
    flags = Case(design).flags
    return {(f.code, f.subject) for f in flags if f.severity == "alert" or f.code == NOT_HELD_ON}
