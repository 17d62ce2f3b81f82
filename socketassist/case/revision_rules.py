"""A level's rules from findings to changes, which are its plugin's data."""

from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Literal

from socketassist.case.visits import Kind
from socketassist.core.errors import InputError
from socketassist.core.evidence import Basis, Cited
from socketassist.core.registry import get_level, hook
from socketassist.design.proposal import Design
from socketassist.fabrication.hardware import Checked
from socketassist.formats.files import about
from socketassist.formats.toml import read_toml

# What else is known when a finding is read: the whole socket is loose or tight, or it gapes at that place.
Circumstance = Literal["loose", "tight", "gap"]
# A finding that a rule doesn't name is read as the one that has the same cause.
READ_AS = {"blister": "redness", "wound": "redness", "callus": "redness", "bruise": "pain"}
HERE = "here"  # as a key of `change`: the finding's own zone or, where it has none, a patch at its place


class Threshold(Checked, Cited):
    """From this value on, a measure taken at the fitting shows that the socket is loose."""

    value: float
    basis: Basis
    source: str


class Rule(Checked, Cited):
    """What to change for a finding. The first rule that matches it is used."""

    findings: tuple[Kind, ...]
    # Zones and landmarks, or "bone", "carve" and "flesh" for any such place. Empty: a finding with no place.
    at: tuple[str, ...] = ()
    when: Circumstance | None = None
    suspension: tuple[str, ...] = ()  # if any is named, the rule is only for those
    reason: str
    change: dict[str, float] = {}  # steps of the design's controls, for a limb of average size
    advice: str = ""  # what no change of shape can do
    # The controls that the advice says not to raise ("more") or lower ("less"), whatever else was found.
    forbids: dict[str, Literal["more", "less"]] = {}
    basis: Basis
    source: str

    def matches(self, kind: Kind, place: Collection[str], circumstances: Collection[str]) -> bool:
        """`place` has every name that the finding's place goes by, and is empty if it has none."""
        there = any(name in place for name in self.at) if self.at else not place
        named = kind in self.findings or READ_AS.get(kind) in self.findings
        return named and there and (self.when is None or self.when in circumstances)

    def suits(self, design: Design) -> bool:
        """Whether it is for this socket's suspension."""
        return not self.suspension or design.suspension in self.suspension


class Rules(Checked):
    format: Literal[1]
    loose_from: dict[Literal["sock_ply", "pistoning_mm"], Threshold] = {}
    rules: tuple[Rule, ...]


@hook
def register_revision_rules(level: str) -> Iterable[Path]:
    """TOML files of rules for a level. Those that a plugin adds are tried before the level's own."""
    return get_level(level).revision_rules


def rules_for(level: str) -> Rules:
    """Every plugin's rules for a level, as one list."""
    found = [_read(path) for path in register_revision_rules(level)]
    if not found:
        raise InputError(
            f"the {level} level has no rules for revising a socket. Edit the design yourself.",
            code="no_rules",
        )
    return Rules(
        format=1,
        loose_from={name: limit for rules in found for name, limit in rules.loose_from.items()},
        rules=tuple(rule for rules in found[::-1] for rule in rules.rules),
    )


@cache
def _read(path: Path) -> Rules:
    with about(path):
        return Rules.model_validate(read_toml(path))
