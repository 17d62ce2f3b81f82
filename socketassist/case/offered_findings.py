"""The findings that a level's forms and fitting sheet offer. One that was recorded is always read."""

from socketassist.case.revision_rules import register_revision_rules, rules_for
from socketassist.case.visits import LABELS, NO_PLACE


def offered_findings(level: str) -> dict[str, str]:
    """Each with its label. Any limb can be sore, but a whole socket's troubles are those its rules know."""
    if not register_revision_rules(level):
        return dict(LABELS)
    known = {kind for rule in rules_for(level).rules for kind in rule.findings}
    return {kind: label for kind, label in LABELS.items() if kind in known or kind not in NO_PLACE}
