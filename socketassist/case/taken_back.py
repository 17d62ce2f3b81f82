"""Whether a version only repeats its parent, because the correction that started it has been taken back."""

from socketassist.case.history import history_of
from socketassist.case.version import Content, Version


def repeats_parent(own: Version, parent: Version) -> bool:
    """Whether all that was given and decided is the same.

    The shapes may still differ a little: a saved case keeps only the part of its scan around the limb.
    """
    if any(getattr(own, name) != getattr(parent, name) for name in ("patient", "note", "acknowledgements")):
        return False
    now, was = own.content.value, parent.content.value
    # These two follow from the shape: a definitive socket of another shape is a check socket again.
    derived = {"stage": now.fabrication.stage or was.fabrication.stage}
    transfers = [
        each and (each.version, each.adapters)
        for each in (now.fabrication.transfer, was.fabrication.transfer)
    ]
    derived |= {"transfer": was.fabrication.transfer} if transfers[0] == transfers[1] else {}
    content = Content(now.design, now.fabrication.changed(**derived))
    if content.fabrication != was.fabrication or history_of(own.holding(content), parent):
        return False
    if now.design.plan.precedent or was.design.plan.precedent:  # a library may have learned more since
        return content.seal == parent.seal
    return (now.design.template, now.design.edits) == (was.design.template, was.design.edits)
