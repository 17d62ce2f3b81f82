"""All that one tab shows, as the models of `messages`."""

from typing import Any

from socketassist.core.errors import SocketAssistError
from socketassist.core.level import spoken
from socketassist.core.registry import levels
from socketassist.formats.user_settings import saved_units
from socketassist.forms.intake import patient_form
from socketassist.forms.tape import tape_form
from socketassist.output.pictures.tape_guide import tape_guide
from socketassist.patients.records import PatientRecord
from socketassist.studio import messages as shown
from socketassist.studio import scene
from socketassist.studio.case_state import case_state
from socketassist.studio.patient_pages import patient_state, patients_state
from socketassist.studio.problems import problem
from socketassist.studio.session import Session
from socketassist.studio.view import View
from socketassist.workbench.new_measures import NewMeasures
from socketassist.workbench.new_scan import NewScan

UNNAMED = "Unnamed patient"


def state_of(session: Session, view: View) -> shown.State:
    """An open case needs nothing from the disk, so it stays in hand when the patients' folder is gone."""
    new, bench, patient = session.new_scan, session.open_bench, session.open_patient
    if bench and not new:
        name = bench.case.patient.name or (UNNAMED if patient else bench.file.path.stem)
        limb = bench.case.open_version.limb
        title = f"{limb.side} {spoken(limb.level)}".capitalize()
        title += " from measures" * bench.design.limb.from_measures
        return case_state(session, bench, view, _common(session, "case", name, title))
    try:
        if record := _record(session):
            if new:
                return _new_scan(session, new, record)
            if session.measures:
                return _new_measures(session, session.measures, record)
            return patient_state(
                session.patients, record, _common(session, "patient", record.details.name or UNNAMED)
            )
        return patients_state(session, view.search, _common(session, "patients", ""))
    except SocketAssistError as error:
        return shown.State(**_common(session, "unreachable", "", error=error))


def _record(session: Session) -> PatientRecord | None:
    return session.patients.patient(session.open_patient) if session.open_patient else None


def _common(
    session: Session, stage: str, name: str, title: str = "", error: Exception | None = None
) -> dict[str, Any]:
    new, bench = session.new_scan or session.measures, session.open_bench
    job, refusal = session.job, error or session.refusal
    place = new.place if new else bench.file.place if bench else None
    status = shown.Status.of(
        session,
        stage=stage,
        name=name,
        limb_title=title,
        patient=session.open_patient,
        limb=place and place.limb,
        incoming=session.incoming and session.incoming[0],
        refusal=refusal and problem(refusal),
    )
    return {"session": status, "job": job and shown.Job.of(job)}


def _new_measures(session: Session, new: NewMeasures, record: PatientRecord) -> shown.State:
    return shown.State(
        **_common(session, "measures", record.details.name or UNNAMED),
        inputs=shown.Inputs(
            patient=shown.Form.drawing(patient_form(record.details_today)),
            limb=shown.Form.drawing(new.form),
            tape=shown.Form.drawing(form) if (form := new.tape_form) else None,
            has_tape=True,
        ),
        guide=tape_guide(new.level.name, saved_units()) if new.level else None,
    )


def _new_scan(session: Session, new: NewScan, record: PatientRecord) -> shown.State:
    earlier = entry.summary if (entry := record.limbs.get(new.place.limb)) else None
    level = levels().get(earlier.level if earlier else new.form.texts.get("level", ""))
    landmarks = [
        shown.Landmark(
            name=spec.name,
            words=spoken(spec.name),
            position=list(new.marks[spec.name]) if spec.name in new.marks else None,
            source="marked" if spec.name in new.marks else None,
            needed=spec.name in session.needed,
        )
        for spec in (level.landmarks if level else ())
    ]
    return shown.State(
        **_common(
            session,
            "marking" if session.marking else "details",
            record.details.name or UNNAMED,
            entry.title if entry else "",
        ),
        inputs=shown.Inputs(
            patient=shown.Form.drawing(patient_form(record.details_today)),
            limb=shown.Form.drawing(new.form),
            tape=shown.Form.drawing(tape_form(level, new.tape)) if level else None,
            has_tape=new.tape is not None,
        ),
        landmarks=landmarks,
        scan=scene.scan_surface(new.scan, 1.0),
        pose=scene.scan_pose(new.scan),
    )
