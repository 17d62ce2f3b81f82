"""An arm's shell, which has a forearm in place of the pedestal."""

from collections.abc import Iterable, Iterator
from typing import Any

from socketassist.plugin import Build, Design, Fabrication, Flag, ShellBuilder, Specification
from socketassist.toolkits.geometry import Frame
from socketassist.toolkits.sockets import Donning
from socketassist.toolkits.solids import Addition, DistalFitting, End, Shell

from .. import donning
from . import settings


def _has_forearm(specification: Specification) -> bool:
    from .length import has_forearm

    return has_forearm(specification)


class ArmShellBuilder(ShellBuilder):
    """Every level loads this module, so the forearm's own are imported where they are used."""

    settings = settings.SETTINGS

    def usual_settings(self, design: Design, fabrication: Fabrication) -> Iterable[tuple[str, Any]]:
        return settings.usual(design)

    def offers(self, specification: Specification, fitting: DistalFitting) -> bool:
        return not fitting.bears_weight or not fitting.holes

    def thinner_walls(
        self, specification: Specification, least_mm: float
    ) -> Iterator[tuple[float, float, str]]:
        if _has_forearm(specification):
            yield specification.forearm_wall_mm, specification.usual("forearm_wall_mm"), " in the forearm"

    def donning(self, specification: Specification) -> Donning:
        if specification.design.as_is:  # a copy's scan shows no elbow to get in
            return Donning(0.0, ())
        squeeze = donning.tightest(specification.design.review, pull_sock=specification.pull_sock)
        return Donning(squeeze.mm, tuple(squeeze.flags))

    def bench(self, specification: Specification) -> Frame | None:
        from . import length

        return length.bench(specification) if _has_forearm(specification) else None

    def end(self, build: Build) -> End | None:
        from . import assembly

        return assembly.forearm_end(build) if _has_forearm(build.specification) else None

    def additions(self, build: Build) -> Iterable[Addition]:
        from . import assembly

        return [*assembly.additions(build), *(() if build.design.as_is else assembly.elbow_range(build))]

    def flags(self, specification: Specification) -> Iterable[Flag]:
        from . import assembly

        return assembly.flags(specification) if _has_forearm(specification) else ()

    def hardware(self, shell: Shell) -> Iterable[str]:
        from . import ordering

        return ordering.hardware(shell)

    def assembly(self, shell: Shell) -> Iterable[str]:
        from . import ordering

        return ordering.assembly(shell)
