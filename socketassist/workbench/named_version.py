"""Opening a limb from its patient's page, at the version that the page names."""

from socketassist.patients.folder import LimbPlace, Patients
from socketassist.patients.records import CaseSummary
from socketassist.workbench.workbench import Workbench


def open_named(
    patients: Patients, place: LimbPlace, shown: CaseSummary | None, version: int | None = None
) -> Workbench:
    """At the version of the summary that was `shown`, or at another `version` of its history.

    A version that the page didn't know of is newer work, so the case then opens as that work left it. A
    fitting that was being typed stays with its own version.
    """
    bench = Workbench.open(patients.case_path(place), patients)
    if shown:
        number, versions = version or shown.version, bench.case.record.versions
        if number in versions and versions.keys() <= {event.version for event in shown.events}:
            bench.open_version(number)
    return bench
