"""The case library at full size, on synthetic data: `python -m benchmarks.clinic [PART]...`.

The parts are learning, simulated, discovery, speed, scale and kills. All of them run if none is named.
"""

import csv
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np

import socketassist as sa
from benchmarks.speed import MEASURED, reference, seconds
from socketassist.clinic.analysis.analyse import analyse_library
from socketassist.clinic.record import Record
from socketassist.clinic.simulation import synthetic_pairs
from socketassist.clinic.store import database as store
from socketassist.geometry.arrays import random_field, rms
from socketassist.socket.measurement import Review
from socketassist.statistics import ridge
from tests.clinic import prosthetists

TAUGHT, FRESH, MANY, KILLS = 67, 30, 10_000, 50
COMMAND = [sys.executable, "-m", "socketassist"]


def table(folder, prosthetist, count=TAUGHT):
    """The pairs as STL files, each in a pose of its own and every other one left; and the planted depths."""
    folder, rows, planted = (
        folder / prosthetist.__name__,
        [("limb", "socket", "level", "side", "patient")],
        {},
    )
    folder.mkdir(exist_ok=True)
    for number in range(count):
        known = prosthetists.patient(number)
        socket, planted[str(number)] = prosthetist(known, np.random.default_rng([11, number]))
        for part, mesh in (("limb", known), ("socket", socket)):
            posed = (mesh.mirrored() if number % 2 else mesh).posed(np.random.default_rng(number))
            posed.mesh.export(folder / f"{part}-{number}.stl")
        rows.append((f"limb-{number}.stl", f"socket-{number}.stl", "transtibial", posed.side, number))
    with (folder / "pairs.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return folder / "pairs.csv", planted


@cache
def imported(folder, prosthetist):
    pairs, planted = table(folder, prosthetist)
    library = sa.Library(pairs.with_suffix(".library"), create=True)
    assert len(library.add_pairs(pairs, trust=True).added) == TAUGHT
    return library, planted


@cache
def fitted(number):
    return prosthetists.patient(number).fit()


def fresh(prosthetist):
    for number in range(TAUGHT, TAUGHT + FRESH):
        socket, depths = prosthetist(prosthetists.patient(number), np.random.default_rng([11, number]))
        yield prosthetists.reviewed(fitted(number), socket), depths


def copied(library, path, numbers, changed=lambda record, number: record):
    """Another library, of this one's cases by number."""
    with library.reading() as stored:
        records = [Record(entry, stored.shapes(entry)) for entry in stored.entries().values()]
    with store.transaction(path, write=True, create=True) as stored:
        for number in numbers:
            stored.insert(changed(records[number % len(records)], number))
    return sa.Library(path)


def mean_design(library, path):
    """The same cases, learned from with no say for the limb's shape."""
    other, penalties = copied(library, path, range(TAUGHT)), ridge.PENALTIES
    ridge.PENALTIES = penalties[-1:]
    other.add_pairs([])
    ridge.PENALTIES = penalties
    return other


def compare(title, libraries, sockets):
    print(f"\n| {title} | Surface, mm RMS | Of the template's | Zones, mm RMS | Of the template's | Used |")
    print("|---" * 6 + "|")
    usual = None
    for name, library in {"Template": None, **libraries}.items():
        designs = [sa.propose_socket(made.limb, library=library) for made, _ in sockets]
        errors = [
            (
                prosthetists.error_mm(design, made),
                rms([design.zones[zone] - mm for zone, mm in depths.items()]),
            )
            for design, (made, depths) in zip(designs, sockets, strict=True)
        ]
        surface, zones = np.mean(errors, axis=0)
        usual = usual or (surface, zones)
        used = sum(bool(design.plan.precedent and design.plan.precedent.used) for design in designs)
        print(
            f"| {name} | {surface:.2f} | {surface / usual[0]:.2f} | {zones:.2f} | {zones / usual[1]:.2f} "
            f"| {used} |"
        )


def learning(folder):
    library = imported(folder, prosthetists.habitual)[0]
    libraries = {"Mean design": mean_design(library, folder / "mean"), f"Learned from {TAUGHT}": library}
    libraries |= {f"Learned from {n}": copied(library, folder / f"first-{n}", range(n)) for n in (20, 8, 3)}
    compare("Habits", libraries, list(fresh(prosthetists.habitual)))
    compare(
        "No habits", {"Learned": imported(folder, prosthetists.erratic)[0]}, list(fresh(prosthetists.erratic))
    )

    def noisy(number):
        review = sa.propose_socket(fitted(number)).review
        noise = 1.5 * random_field(review.socket.points, 30, np.random.default_rng(number))
        layout = review.layout
        return Review.of(layout, layout.surface(layout.depth(review.socket) + noise), review.trim)

    reviews = [noisy(number) for number in range(TAUGHT + FRESH)]
    library = prosthetists.library_of(folder / "noisy", reviews[:TAUGHT])
    compare(
        "The template with noise", {"Learned": library}, [(made, made.zones) for made in reviews[TAUGHT:]]
    )


def simulated(folder):
    """The clinic of `library simulate`, with the fresh patients' landmarks fitted, and then marked."""
    library = sa.Library(folder / "simulated.library", create=True)
    library.add_pairs(sa.simulate_clinic(folder / "simulated", "transtibial", TAUGHT))
    libraries = {"Mean design": mean_design(library, folder / "simulated-mean"), "Learned": library}
    pairs = list(islice(synthetic_pairs("transtibial"), TAUGHT, TAUGHT + FRESH))
    for marked in (False, True):
        sockets = []
        for pair in pairs:
            skin, socket = (sa.Scan(mesh.vertices, mesh.faces, "mm") for mesh in (pair.limb, pair.socket))
            limb = sa.fit_limb(skin, "transtibial", pair.side, landmarks=pair.landmarks if marked else None)
            made = sa.check_socket(limb, socket)
            sockets.append((made, {name: made.zones[name] for name in prosthetists.PUBLISHED}))
        compare(f"Simulated clinic, {'marked' if marked else 'fitted'} landmarks", libraries, sockets)


def discovery(folder):
    library, planted = imported(folder, prosthetists.as_published)
    cases = [(case.id, planted[case.notes.patient]) for case in library.cases()]
    found, missed, invented, absent = prosthetists.classified(analyse_library(library)[0].discovery, cases)
    print(
        f"\nDiscovery: {found} of {found + missed} planted found ({found / (found + missed):.1%}), and "
        f"{absent} of "
        f"{absent + invented} absent left out: "
        f"{(found + absent) / (found + missed + invented + absent):.1%} in all"
    )


def process(*arguments):
    """Seconds and peak megabytes of a command."""
    output = subprocess.check_output([sys.executable, "-c", MEASURED, *COMMAND, *map(str, arguments)])
    return tuple(map(float, output.split()))


def speed(folder):
    adding = process("library", "add", folder / "timed", table(folder, prosthetists.habitual)[0])[0]
    analysing, baseline = (
        process("library", "analyse", folder / "timed", "--out", folder / "analysis")[0],
        reference(),
    )
    print(
        f"\nImporting {adding:.1f} s, analysing {analysing:.1f} s, nricp_amberg {baseline:.1f} s: "
        f"{(adding + analysing) / baseline:.2f} registrations"
    )


def scale(folder):
    def varied(record, number):
        rng = np.random.default_rng(number)
        entry = replace(record.entry, id=f"case-{number}", limb_key=str(number), notes=sa.Notes(str(number)))
        skin, depth = (getattr(record.shapes, name) * rng.normal(1, 0.02) for name in ("skin", "depth"))
        return Record(entry, replace(record.shapes, skin=skin, depth=depth))

    few = imported(folder, prosthetists.habitual)[0]
    many = copied(few, folder / "many", range(MANY), varied)
    print(
        f"\nLearning from {MANY:,} cases: {seconds(lambda: many.add_pairs([]), 1):.1f} s. The file: "
        f"{many.path.stat().st_size / 1e6:.0f} MB"
    )
    prosthetists.patient(TAUGHT).mesh.export(scan := folder / "scan.stl")
    design = ("design", scan, "--level", "transtibial", "--side", "right", "--out", folder / "out", "--force")
    assert all(sa.propose_socket(fitted(TAUGHT), library=own).plan.precedent.used for own in (few, many))
    calls = np.median(
        [
            [
                seconds(lambda own=own: sa.propose_socket(fitted(TAUGHT), library=own), 1)
                for own in (few, many)
            ]
            for _ in range(25)
        ],
        axis=0,
    )
    (short, _), (long, peak) = np.median(
        [[process(*design, "--library", own.path) for own in (few, many)] for _ in range(3)], axis=0
    )
    print(
        f"propose_socket: {calls[0]:.3f} s with {TAUGHT} and {calls[1]:.3f} s with {MANY:,}: "
        f"{calls[1] / calls[0]:.2f} times"
    )
    print(f"design: {short:.1f} s and {long:.1f} s: {long / short:.2f} times, in {peak:.0f} MB")
    print(
        "analyse: {:.0f} s, in {:.0f} MB".format(
            *process("library", "analyse", many.path, "--out", folder / "all")
        )
    )


def kills(folder):
    """Half of the kills come at any moment, and half as soon as a transaction has begun to write."""
    pairs, path, rng = table(folder, prosthetists.habitual)[0], folder / "killed", np.random.default_rng(0)
    journal, before, killed, writing = folder / "killed-journal", {}, 0, 0

    def written():
        """When the journal last was. One that a kill left before its first sync stays, and is harmless."""
        with suppress(FileNotFoundError):
            return journal.stat().st_mtime_ns

    while killed < KILLS:
        earlier = written()
        child = subprocess.Popen(
            [*COMMAND, "library", "add", path, pairs, "--jobs", "1"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        time.sleep(rng.uniform(0.5, 4))
        while killed % 2 and child.poll() is None and written() in (None, earlier):
            time.sleep(0.0002)
        child.kill()
        finished, writing = child.wait() == 0, writing + (written() not in (None, earlier))
        killed += not finished
        with sa.Library(path, create=True).reading() as stored:
            now = {entry.id: stored.shapes(entry).depth.tobytes() for entry in stored.entries().values()}
        with closing(sqlite3.connect(path)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert before.items() <= now.items() and (len(now) == TAUGHT or not finished)
        before = {} if finished else now
        if finished:
            path.unlink()
    done = sa.Library(path, create=True).add_pairs(pairs)
    assert set(done.known) == before.keys() and len(done.known) + len(done.added) == TAUGHT
    print(
        f"\n{killed} kills, {writing} of them inside a transaction: no case lost or changed, and it resumed"
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (learning, simulated, discovery, speed, scale, kills)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
