"""The commands of a clinic's patients' folder."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import socketassist as sa
from socketassist.cli import options as o
from socketassist.cli.printing import print_line, print_wrapped, progress_bar
from socketassist.formats.files import about
from socketassist.patients.folder import LimbPlace, Patients

if TYPE_CHECKING:
    from socketassist.patients.index import ListedPatient

app = typer.Typer(
    help="Find, add, remove and back up the patients.", no_args_is_help=True, rich_markup_mode=None
)

OUTCOMES = {
    "added": "added to",
    "known": "is already the case of",
    "updated": "brought up to date the case of",
    "copy": "has fittings that differ from those here, so it was added as a second case of",
}


def _opened() -> Patients:
    from socketassist.patients.opening import open_patients

    patients, problems = open_patients()
    for problem in problems:
        print_line(f"Warning: earlier work couldn't be taken in: {problem}", stderr=True)
    return patients


@app.command()
def add(
    cases: Annotated[
        list[Path], typer.Argument(metavar="CASE_OR_FOLDER...", help="Cases, or folders of them.")
    ],
    to: Annotated[
        str | None, typer.Option(metavar="ID", help="As limbs of a patient who is here already.")
    ] = None,
    as_json: o.Json = False,
) -> None:
    """Take in case files. Copies of one case become one; a name alone never joins two."""
    from socketassist.patients.taking_in import case_files, take_in

    patients, paths, taken = _opened(), list(case_files(cases)), []
    for path in paths:  # so that a file that can't be used is refused before any is added
        sa.load_case(path)
    for path in paths:
        case = sa.load_case(path)
        with about(path):
            outcome = take_in(patients, case, to)
        record = patients.patient(outcome.place.patient)
        taken.append({"file": str(path), "id": record.id, "outcome": outcome.outcome})
        print_line(f"{path}: {OUTCOMES[outcome.outcome]} {record.name} ({record.id}).", stderr=as_json)
        for files in outcome.outdated:
            print_wrapped(f"Warning: {files.described()}", stderr=True)
    if as_json:
        print(json.dumps({"cases": taken}, indent=1))


@app.command("list")
def list_patients(
    search: Annotated[str, typer.Option(metavar="TEXT", help="Parts of a name or an id.")] = "",
    due: Annotated[
        bool, typer.Option("--due", help="Only those who wait for a step, or are due a review.")
    ] = False,
    as_json: o.Json = False,
) -> None:
    """List the patients, with their limbs and what each is waiting for."""
    patients = _opened()
    found = patients.index.search(search)
    if due:
        waiting = {patient.id for listed in patients.index.waiting().values() for patient in listed}
        found = [patient for patient in found if patient.id in waiting]
    if as_json:
        return print(json.dumps({"patients": [_listed(patients, patient) for patient in found]}, indent=1))
    for patient in found:
        print_line(
            f"{patient.id}  {patient.name or '(no name)'}"
            + ("" if patient.age_years is None else f", {patient.age_years:g} years")
        )
        for limb in patient.limbs:
            print_line(f"  {limb.described()}")
    print_line(f"{len(found):,} patient{'s' * (len(found) != 1)}, in {patients.folder}.", stderr=True)


def _listed(patients: Patients, patient: "ListedPatient") -> dict[str, Any]:
    limbs = [
        {"level": limb.level, "side": limb.side, "version": limb.version}
        | {"case": limb.version and str(patients.case_path(LimbPlace(patient.id, limb.limb)))}
        | {"waiting_for": limb.waiting, "review": limb.review}
        for limb in patient.limbs
    ]
    return {"id": patient.id, "name": patient.name, "changed": patient.changed, "limbs": limbs}


@app.command()
def remove(
    patient: Annotated[str, typer.Argument(metavar="ID", help="As `patients list` shows it.")],
    yes: Annotated[bool, typer.Option("--yes", "--force", help="Don't ask.")] = False,
) -> None:
    """Erase a patient, with their cases, their files and their entries in the clinic's library."""
    from socketassist.patients.removing import removal_question, remove_patient

    record = (patients := _opened()).patient(patient)
    if not yes:
        print_wrapped(f"{removal_question(record)} Type yes to erase them.", stderr=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise sa.InputError(f"{record.name} wasn't erased. Answer yes or, in a script, add --yes.")
    remove_patient(patients, record.id)
    print_line(f"Erased {record.name} ({record.id}).", stderr=True)


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The zip to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace an earlier backup.")] = False,
) -> None:
    """Write every patient to one file. It isn't encrypted, so keep it as safe as the patients' folder."""
    from socketassist.patients.backup import back_up

    with progress_bar() as progress:
        count = back_up(_opened(), file, force=force, progress=progress)
    print_line(f"Backed up {count:,} patient{'s' * (count != 1)} to {file}.", stderr=True)


@app.command()
def restore(file: Annotated[Path, typer.Argument(metavar="FILE", help="A backup.")]) -> None:
    """Bring back the patients of a backup. One who is here already stays as they are."""
    from socketassist.patients import backup

    with progress_bar() as progress:
        done = backup.restore(_opened(), file, progress=progress)
    kept = f" {len(done.kept):,} were here already, and stay as they are." * bool(done.kept)
    print_line(
        f"Restored {len(done.restored):,} patient{'s' * (len(done.restored) != 1)}.{kept}", stderr=True
    )
