"""What changes would raise, make worse or leave behind, in words, before they are made."""

from collections.abc import Collection, Iterable, Iterator

from socketassist.case.case import Case
from socketassist.case.changes import Change
from socketassist.case.decisions import NOTICED_MM
from socketassist.case.history import changes_between
from socketassist.core.flags import Flag, Severity, new_warnings
from socketassist.design.proposal import Design

WORSE_SHARE = 0.2  # of how far a figure was outside its range: less is no news
WIDTH_NOTICED_MM = 1.0  # widths are given in whole millimetres
Forewarning = tuple[Severity, str]


def raised(later: Case, *earlier: Case) -> list[Flag]:
    """What none of the earlier cases has. An acknowledged alert counts if it needs acknowledging again."""
    known = [
        flag
        for case in earlier
        for flag in case.flags
        if flag.severity != "alert" or flag.key not in case.acknowledged
    ]
    same = {flag.key for case in earlier for flag in case.flags}
    eased = {(f.code, f.subject) for case in earlier for f in case.flags if f.severity == "alert"}
    return [
        flag
        for flag in new_warnings(later.flags, known)
        if flag.key not in same and (flag.severity == "alert" or (flag.code, flag.subject) not in eased)
    ]


def worsened(later: Case, earlier: Case) -> Iterator[Flag]:
    """The warnings that both have, and that are now clearly further outside their usual range."""
    known = _warnings(earlier)
    for kind, flags in _warnings(later).items():
        for flag, was in zip(flags, known.get(kind, ()), strict=False):
            if _excess(flag) > (1 + WORSE_SHARE) * _excess(was) > 0:
                yield flag


def _warnings(case: Case) -> dict[tuple[str, str], list[Flag]]:
    """By their code and subject, the worst first. A socket may have several voids, for example."""
    kinds: dict[tuple[str, str], list[Flag]] = {}
    for flag in sorted(case.flags, key=_excess, reverse=True):
        if flag.severity == "warning":
            kinds.setdefault((flag.code, flag.subject), []).append(flag)
    return kinds


def _excess(flag: Flag) -> float:
    if flag.value is None or flag.expected is None:
        return 0
    return max(flag.expected[0] - flag.value, flag.value - flag.expected[1], 0)


def of_worsened(flags: Iterable[Flag], *, as_proposed: bool) -> Iterator[Forewarning]:
    """For the changes that are to be made."""
    which = "proposed" if as_proposed else "chosen"
    return (("warning", f"The {which} changes make a warning worse. {f.message} {f.advice}") for f in flags)


def left_behind(case: Case, revised: Case) -> Iterator[str]:
    """For the last of each line of versions that descends from the open one: what `revised` lacks of it."""
    record, own = case.record, case.open_version
    parents = {version.parent for version in record.versions.values()}
    for later in record.versions.values():
        if later.number in parents or own not in record.line(later.number)[1:]:
            continue
        differing = {line.partition(": ")[0] for line in changes_between(revised.open_version, later)}
        lost = " ".join(line for line in changes_between(own, later) if line.partition(": ")[0] in differing)
        said = f"Version {later.number} stays as it is. A new version starts from version {own.number}"
        yield said + (f", so it won't have these changes of version {later.number}: {lost}" if lost else ".")


def moved_widths(before: Design, after: Design, changed: Collection[str]) -> Iterator[str]:
    """For each width across the bones that the changes move, other than those with a key in `changed`."""
    shape = before.template.shaped_brim
    for name, size in shape.sizes.items() if shape else ():
        was, now = (design.review.brim_sizes[name].value for design in (before, after))
        if size.measure and f"brim.{name}" not in changed and abs(now - was) >= WIDTH_NOTICED_MM:
            yield (
                f"{size.label}: the changes also take it from {was:.0f} to {now:.0f} mm. The bones don't "
                "change with the flesh, so check it with calipers."
            )


def of_ticked(flags: Iterable[Flag], *, as_proposed: bool) -> Iterator[Forewarning]:
    """For the changes that are to be made."""
    which = "proposed" if as_proposed else "chosen"
    for flag in flags:
        yield flag.severity, f"The {which} changes raise a new {flag.severity}. {flag.message} {flag.advice}"


def of_left(change: Change, figure: float) -> Iterator[Forewarning]:
    """For a zone whose own change is left, but which the other changes move to this figure."""
    is_zone = not change.is_sizing and not change.key.startswith("patch.")
    if is_zone and abs(figure - change.before) >= NOTICED_MM:
        moved = f"{change.before:z.1f} to {figure:z.1f} {change.unit}"
        yield "warning", f"{change.label}: without its own change, the others still take it from {moved}."


def of_offered(change: Change, flags: Iterable[Flag]) -> Iterator[Forewarning]:
    """For one that would be made as well."""
    taking = f"{change.label}: taking its change to {change.after:z.1f} {change.unit}"
    for flag in flags:
        yield flag.severity, f"{taking} would raise a new {flag.severity}. {flag.message} {flag.advice}"
