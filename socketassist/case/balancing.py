"""Balance as a list of changes to take or leave, like a revision's."""

from socketassist.case.case import Case
from socketassist.case.changes import Change, figure_of
from socketassist.case.revision import Revision
from socketassist.case.sites import sore_sites
from socketassist.core.progress import Progress, silent
from socketassist.design.proposal import Design
from socketassist.mechanics.balancing import balance

SOURCE = "derived: from the load estimate"
REASON = "By the load estimate, this takes load off the bones."


def propose_balance(case: Case, load_case: str | None = None, progress: Progress = silent) -> Revision:
    """Depths that take load off the bones, and put none on a place that was sore in this version or its
    parent. A change to a depth that was set, by hand or by Balance, is offered but not proposed."""
    design, typed = case.design, case.design.edits.depths.keys()
    share, sore = 0.5 if typed else 1.0, sore_sites(case, design)
    spared = [site.place for site in sore]
    sparing = freely = balance(
        design, None, load_case, sore=spared, progress=lambda step, done: progress(step, share * done)
    )
    if typed:  # the proposed changes are then the best with the typed depths as they are
        freely = balance(
            design, None, load_case, zones=design.zones, sore=spared,
            progress=lambda step, done: progress(step, (1 + done) / 2),
        )  # fmt: skip
    depths = {
        name: (freely if name in typed else sparing).target_mm(name)
        for name in design.zones
        if name not in design.review.trimmed
    }
    changes = tuple(_change(design, name, mm) for name, mm in depths.items() if mm != design.target_mm(name))
    revision = Revision(case, design, changes, (), (), starts_version=False, sore=tuple(sore))
    return revision.safe().quoted()


def _change(design: Design, zone: str, depth_mm: float) -> Change:
    typed, label = zone in design.edits.depths, design.template.zones[zone].label
    reason = REASON + " This depth has been set, so it stays unless you take the change." * typed
    before, step = figure_of(design, zone), depth_mm - design.target_mm(zone)
    return Change(zone, zone, label, before, before + step, "mm", reason, SOURCE, (), step, taken=not typed)
