"""Two front ends share a workbench, so what one has worked out may be out of date when it is used."""

import pytest

import socketassist as sa
from socketassist.workbench.workbench import Workbench


def test_a_revision_does_not_undo_an_edit_made_since(design):
    bench = Workbench(sa.Case(design).record_visit(sa.FittingVisit(findings=["loose"])))
    revision = sa.revise(bench.case)
    bench.edit(lambda design: design.adjust(popliteal=5))
    with pytest.raises(sa.InputError) as refusal:
        bench.revise(revision)
    assert (refusal.value.code, bench.design.edits.depths) == ("overtaken", {"popliteal": 5})
    bench.undo()
    bench.revise(revision)
    assert bench.design.edits.volume_percent < 0
    bench.close(discard=True)
