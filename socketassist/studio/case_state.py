"""The state of an open case. `scene` has the parts of it that the 3D view draws."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from socketassist.case import sites, visits
from socketassist.case.case import Case
from socketassist.case.definitive import awaits_definitive
from socketassist.case.offered_findings import offered_findings
from socketassist.case.outcome import suggests_accepting
from socketassist.case.outdated_files import outdated_by_export
from socketassist.case.revision import Revision
from socketassist.case.stages import REQUIREMENTS
from socketassist.core import confirmation
from socketassist.core.errors import SocketAssistError
from socketassist.core.flags import Flag
from socketassist.core.level import spoken
from socketassist.core.restating import change_line, flag_advice, flag_message, restated
from socketassist.design.proposal import Design
from socketassist.fabrication.proved_builder import ProvedShellBuilder
from socketassist.fabrication.settings import all_settings, setting_named
from socketassist.fitting.tape_checks import from_measures_words
from socketassist.formats.user_settings import saved_units
from socketassist.forms.controls import in_units
from socketassist.forms.definitive import definitive_form
from socketassist.forms.intake import limb_form, patient_form, style_form
from socketassist.forms.settings import settings_form
from socketassist.forms.tape import form_for
from socketassist.forms.visit import visit_form
from socketassist.mechanics.estimate import load_cases
from socketassist.output.as_made import girths_above_brim, strength_line
from socketassist.output.pictures.views import LimbView
from socketassist.output.results.order import ORDER_FILE
from socketassist.socket.zone_places import cut_by_brim
from socketassist.strength.result import Strength
from socketassist.studio import messages as shown
from socketassist.studio import scene
from socketassist.studio.actions.fittings import Draft
from socketassist.studio.session import Session
from socketassist.studio.slow_results import SlowResults
from socketassist.studio.view import View, tick_name
from socketassist.workbench.accepting import reasons_to_ask
from socketassist.workbench.other_side import other_leg
from socketassist.workbench.workbench import Workbench


def case_state(session: Session, bench: Workbench, view: View, common: dict[str, Any]) -> shown.CaseState:
    """The mould is always there, as the tools pick their points on it."""
    case, balance = bench.case, session.balance
    if balance and balance.case.design is case.design and balance.case.fabrication != case.fabrication:
        balance = replace(balance, case=case).quoted()  # the settings decide some of its warnings
    units = saved_units()
    design, limb, slow = case.design, case.design.limb, SlowResults(session, case, view)
    (mould, pose), (paint, legend) = scene.mould(design), scene.colouring(slow)
    checked, built = slow.manufacture.done, slow.manufacture.value  # asked for after what is in view
    shell = built.shell if built and view.layers & {"shell", "plumb_lines"} else None
    has_forms = view.step in ("landmarks", "design") and not view.dragging
    return shown.CaseState(
        **common,
        case=shown.OpenCase.of(
            case,
            side=limb.side,
            datum=spoken(limb.level.datum),
            has_weight=bool(case.patient.weight_kg),
            has_test_loads=isinstance(limb.level.shell_builder, ProvedShellBuilder),
            coloured=limb.colours is not None,
            has_scan=not limb.from_measures,
            has_bones=bool(limb.local_bones),
            numbers=list(case.record.versions),
            balanced=session.before_balance is not None,
            strokes=len(design.edits.strokes),
            trimmed=[
                name
                for name in design.zones
                if name in design.review.trimmed or cut_by_brim(design.review, name)
            ],
            drawn_trimline=bool(design.edits.drawn_trimline),
            confirming=confirmation.statement(limb),
            confirmed=confirmation.described(limb),
            all_palpated=confirmation.all_palpated(limb),
        ),
        history=shown.History.of(
            bench,
            stale_reports=bench.file.stale_reports,
            outdated_versions=[files.version for files in bench.file.outdated],
            outdated_order=any(files.was_ordered for files in bench.file.outdated),
        ),
        inputs=_inputs(case) if has_forms else None,
        style=shown.Form.drawing(style_form(design)) if has_forms else None,
        interface=design.interface_words,
        recommended=None if design.as_is else design.recommendation.template,
        reasons=[restated(reason, units) for reason in design.recommendation.reasons],
        landmarks=_landmarks(design, bench),
        flags=_flags(slow),
        checked=checked,
        controls=[in_units(control, units) for control in design.controls],
        girths=list(design.girths),
        girths_above_brim=girths_above_brim(design.review, saved_units()),
        length_unit=units.lengths,
        line=[list(point) for point in bench.line],
        pose=pose,
        mould=mould.model_copy(update=paint),
        legend=legend,
        scan=scene.scan_surface(bench.scan, limb.scan.mm_per_unit) if "scan" in view.layers else None,
        bones=scene.bones(limb) if "bones" in view.layers else None,
        shell=scene.assembly(shell) if shell else None,
        section=None if view.section_mm is None else scene.section_at(design, view.section_mm),
        load=_load(slow),
        strength=_strength(built.strength) if built and built.strength else None,
        balance=_revision(balance, view) if balance and balance.case.design is design else None,
        difference=_difference(slow) if view.colouring == "change" else None,
        difference_error=slow.difference.error if view.colouring == "change" else None,
        making=_making(bench, slow) if view.step == "make" else None,
        fitting=_fitting(slow) if view.step == "fitting" else None,
        under_way=slow.under_way,  # last, as asking for a slow result adds to it
    )


def _inputs(case: Case) -> shown.Inputs:
    limb = case.design.limb
    return shown.Inputs(
        patient=shown.Form.drawing(patient_form(case.patient)),
        limb=shown.Form.drawing(limb_form(case.design)),
        tape=shown.Form.drawing(form_for(limb)),
        has_tape=limb.tape is not None,
        from_measures=from_measures_words(limb),
    )


def _landmarks(design: Design, bench: Workbench) -> list[shown.Landmark]:
    """A mark that came in the scan's file is "given": it isn't the user's to take back."""
    return [
        shown.Landmark.of(
            found,
            name=name,
            words=spoken(name),
            source="given"
            if found.source == "marked" and name not in bench.marks
            else confirmation.source_of(design.limb, name),
            sd_mm=confirmation.doubt_mm(design.limb, name),
            needed=False,
        )
        for name, found in design.limb.landmarks.items()
    ]


def _subject_label(subject: str, design: Design) -> str:
    """A flag's subject, under the name that its zone, measure or setting has elsewhere on the page."""
    level, template = design.limb.level, design.review.layout.template
    if subject not in design.limb.landmarks:
        for named in (template.zones, template.sizing, level.measures, level.predictors, all_settings()):
            if subject in named:
                return named[subject].label
    control = next((each for each in design.controls if each.key == subject), None)
    if control and ("." in subject or control.group == "girths"):
        return in_units(control, saved_units()).label
    return spoken(re.sub("_(mm|cm|kg|deg|years)$", "", subject)).capitalize()


def _flags(slow: SlowResults) -> list[shown.Flag]:
    case, places, units = slow.case, LimbView(slow.case.design.review), saved_units()

    def described(flag: Flag) -> shown.Flag:
        place = places.flag_place(flag)
        about_limb = flag in case.design.limb.flags or flag.code == confirmation.UNCONFIRMED
        # A landmark can have the name of the zone over it.
        has_control = not about_limb and any(each.key == flag.subject for each in case.design.controls)
        return shown.Flag.of(
            flag,
            subject=_subject_label(flag.subject, case.design),
            message=flag_message(flag, units),
            advice=flag_advice(flag, units),
            required=flag.code in REQUIREMENTS,
            about_limb=about_limb,
            confirmable=confirmation.would_settle(case.design.limb, flag),
            control=flag.subject if has_control else None,
            note=case.acknowledged.get(flag.key),
            position=None if place is None else case.design.limb.frame.to_world(place),
        )

    return [described(flag) for flag in slow.flags]


def _load(slow: SlowResults) -> shown.Load | None:
    if slow.view.colouring != "pressure" or not slow.case.patient.weight_kg:
        return None
    try:
        choices = [
            (name, restated(each.label, saved_units(), lengths=False))
            for name, each in load_cases(slow.case.design.limb).items()
        ]
    except SocketAssistError:
        choices = []  # the estimate's own error says why
    figures = slow.load.value and shown.LoadFigures.of(slow.load.value)
    preview = dict(slow.preview.zones) if slow.preview and not figures else None
    return shown.Load(cases=choices, figures=figures, preview=preview, error=slow.load.error)


def _strength(strength: Strength) -> shown.Strength:
    rows = [(test, f"{place.load_n:.0f} N", place.shown) for test, place in strength.tests.items()]
    return shown.Strength.of(strength, verdict=strength_line(strength, saved_units()), rows=rows)


def _difference(slow: SlowResults) -> shown.Difference | None:
    if slow.difference.value is None:
        return None
    loaded = slow.difference_with_load
    found = loaded.value or slow.difference.value
    return shown.Difference.of(
        found,
        edits=[change_line(line, saved_units()) for line in found.edits],
        girths=[(below, *pair) for below, pair in found.girths_mm.items()],
        doubts=[flag.message for flag in found.flags] + [*filter(None, [loaded.error])],
        load_changes=found.load and list(found.load.described()),
        load_caveat=found.load.after.caveat if found.load else "",
        load_pending=bool(slow.case.patient.weight_kg) and not loaded.done,
    )


def _manufacture(slow: SlowResults) -> shown.Manufacture | None:
    built, error = slow.manufacture.value, slow.manufacture.error
    if not built:
        return shown.Manufacture(failures={"shell": error}) if error else None
    return shown.Manufacture.of(
        built,
        parts=[shown.PrintedPart.of(part) for part in built.shell.parts] if built.shell else [],
        dimensions=[shown.Dimension.of(each) for each in built.shell.dimensions] if built.shell else [],
        failures={name: reason for name, reason in built.failures.items() if name != "shell.stl"},
    )


def _making(bench: Workbench, slow: SlowResults) -> shown.Making:
    case, session = slow.case, slow.session
    form, files = settings_form(case), "none"
    if session.held_back is case:
        files = "held_back"
    elif bench.is_released:
        files = "current"
    elif case.record.released is None and any(version.made for version in case.record.versions.values()):
        files = "outdated"
    # A group that only this level has is what matters most about it, so it comes first.
    shared = {field.group for field in form.fields if not setting_named(field.name).level}
    fields = tuple(sorted(form.fields, key=lambda field: field.group in shared))
    return shown.Making.of(
        case,
        settings=shown.Form.drawing(replace(form, fields=fields)),
        from_files=[field.name for field in fields if setting_named(field.name).hardware],
        about_settings=[flag.key for flag in slow.flags if flag.subject in form.texts],
        manufacture=_manufacture(slow),
        files=files,
        folder=bench.results_folder,
        printed=_is_printed(bench) if files == "current" else None,
        has_order=files == "current" and (bench.results_folder / ORDER_FILE).is_file(),
        outdates=outdated_by_export(case),
        has_other_leg=other_leg(bench) is not None,
        inspection=next(reversed(case.open_version.inspections), None),
        has_map=bool(session.made_check and session.made_check.case.number == case.number),
    )


def _is_printed(bench: Workbench) -> bool | None:
    with suppress(SocketAssistError):
        if place := bench.file.place:
            waiting = bench.file.patients.patient(place.patient).limb(place.limb).waiting
            return {"print": False, "fitting": True}.get(waiting)
    return None


def _fitting(slow: SlowResults) -> shown.Fitting:
    case, design, draft = slow.case, slow.case.design, Draft.of(slow.case)
    last = case.visits[-1] if case.visits else None
    return shown.Fitting(
        form=shown.Form.drawing(visit_form(level=design.limb.level).showing(draft.texts)),
        typed=not draft.is_empty,
        corrects=draft.corrects,
        unplaced=draft.unplaced,
        kinds=[
            shown.FindingKind(
                kind=kind,
                label=label,
                needs_place=kind in visits.NEEDS_PLACE,
                has_place=kind not in visits.NO_PLACE,
            )
            for kind, label in offered_findings(design.limb.level.name).items()
        ],
        places=list(visits.places(design).items()),
        drafted=[_finding(each, design) for each in draft.findings],
        recorded=[_finding(each, design) for each in (last.findings if last else ())],
        last=(last.described_with_note() or last.described()) if last else None,
        intended_ply=case.design.intended_ply,
        stop_wearing=_stop_wearing(case, draft),
        suggests_accepting=suggests_accepting(case),
        reasons_to_ask=reasons_to_ask(case),
        definitive=shown.Form.drawing(definitive_form(case)) if awaits_definitive(case) else None,
        revision=slow.revision.value and _revision(slow.revision.value, slow.view),
        error=slow.revision.error,
        versions=[_version(version) for version in case.versions],
    )


def _stop_wearing(case: Case, draft: Draft) -> str | None:
    """It is said as soon as broken skin is entered, and whether or not its flag has been acknowledged."""
    if any(finding.kind in visits.BROKEN_SKIN for finding in draft.findings):
        return f"{visits.STOP_WEARING}."
    return next((flag.message for flag in case.flags if flag.code == "broken_skin"), None)


def _version(case: Case) -> shown.Version:
    """It reads no version's design."""
    own = case.open_version
    numbers = dict.fromkeys(
        [*own.visits, *(entry.number for entry in own.visit_log)]
    )  # as its history has them
    tried = [
        shown.Visit(number=number, date=date, lines=words.splitlines(), withdrawn=number not in own.visits)
        for number, (_, date, words) in zip(numbers, own.visit_history(), strict=True)
    ]
    events = (*case.record.making_history(case.number), *case.record.past_acceptances(case.number))
    making = [f"{name}, {day}: {words}" for name, day, words in events]
    reasons = [change_line(line, saved_units()) for line in case.reasons]
    return shown.Version.of(
        case,
        reasons=reasons,
        visits=tried,
        typed=bool(own.draft_visit),
        making=making,
        code=case.code if case.frozen else "",
    )


def _revision(proposed: Revision, view: View) -> shown.Revision:
    """As it reads with this tab's ticks. A tick holds only for the very change that it was given to."""
    ticks = [tick_name(proposed.case.number, change) for change in proposed.changes]
    wanted = [c for c, tick in zip(proposed.changes, ticks, strict=True) if view.ticks.get(tick, c.taken)]
    take = {change.key: change.name for change in wanted}.values()  # one to a control
    revision = proposed.ticked(take, [change.name for change in proposed.changes if change.name not in take])
    return shown.Revision.of(
        revision,
        changes=[shown.Change.of(c, tick=tick) for c, tick in zip(revision.changes, ticks, strict=True)],
        advice=[words for words in revision.advice if words not in revision.alerts],
    )


def _finding(finding: visits.Finding, design: Design) -> shown.PlacedFinding:
    """A drafted one may name a zone that the design has since lost."""
    placed = finding.is_local and finding.place in ("", *visits.places(design))
    position = design.limb.frame.to_world(sites.point_of(finding, design)).tolist() if placed else None
    return shown.PlacedFinding(
        words=finding.described(), label=visits.LABELS[finding.kind], position=position
    )
