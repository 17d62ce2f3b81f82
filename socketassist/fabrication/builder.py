"""What a level does in its own way when its sockets are made into parts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # most of these modules ask the builder, and so import this one
    from socketassist.core.flags import Flag
    from socketassist.core.level import Level
    from socketassist.design.proposal import Design
    from socketassist.fabrication.build import Addition, Build, End
    from socketassist.fabrication.donning import Donning
    from socketassist.fabrication.hardware import DistalFitting
    from socketassist.fabrication.parts import Shell
    from socketassist.fabrication.setting import Setting
    from socketassist.fabrication.settings import Fabrication
    from socketassist.fabrication.specification import Specification
    from socketassist.geometry.arrays import Array
    from socketassist.geometry.frames import Frame


class ShellBuilder:
    """An even wall on a pedestal, for a limb that goes straight in. A level overrides what differs.

    `usual_settings`, `thinner_walls`, `donning` and `flags` run on every edit, so keep them to a few ms.
    """

    settings: Sequence[Setting] = ()  # that this level has, beside those of every level
    bears_weight = False  # the patient stands on it, so it is aligned at its adapters and its strength counts
    flexes_forwards = False  # flexion swings the limb's end forwards, and so leans the socket's top back
    height_setting = ""  # the key of the setting that `datum_height_mm` rises in step with

    def usual_settings(self, design: Design, fabrication: Fabrication) -> Iterable[tuple[str, Any]]:
        """(key, value) for each setting whose usual value differs for this design."""
        return ()

    def offers(self, specification: Specification, fitting: DistalFitting) -> bool:
        """Whether a form should list this fitting. `flags` judges one that is chosen all the same."""
        return True

    def wall_thickness(self, specification: Specification) -> Array | None:
        """(rings, spokes): the wall in mm, in place of `wall_mm` all over."""
        return None

    def thinner_walls(
        self, specification: Specification, least_mm: float
    ) -> Iterable[tuple[float, float, str]]:
        """Each other wall that is made: its thickness, the least that it should have, and where it is.

        `least_mm` is what the style needs where it bears load.
        """
        thickness = self.wall_thickness(specification)
        return [] if thickness is None else [(round(float(thickness.min()), 1), least_mm, " at its thinnest")]

    def room_inside(self, specification: Specification) -> Iterable[Array]:
        """(rings, spokes) for each part that the shell holds: how far its inside moves out along the rays."""
        return ()

    def donning(self, specification: Specification) -> Donning | None:
        """How the limb gets in, if it doesn't go straight in."""
        return None

    def bench(self, specification: Specification) -> Frame | None:
        """The bench's frame in the limb's, in place of the usual alignment.

        The limb's frame is a right limb's, so end it with `.then(true_hand(side))`.
        """
        return None

    def datum_height_mm(self, specification: Specification) -> float | None:
        """How high the limb's datum stands above the floor, if the patient stands on it and that is known."""
        return None

    def end(self, build: Build) -> End | None:
        """An end in place of the pedestal. `build.wall` is still plain."""
        return None

    def additions(self, build: Build) -> Iterable[Addition]:
        """Features, further parts, and dimensions and flags about them."""
        return ()

    def flags(self, specification: Specification) -> Iterable[Flag]:
        """Flags that need no built shell."""
        return ()

    def hardware(self, shell: Shell) -> Iterable[str]:
        """For an order: a sentence on each thing to be bought, besides the adapter, a lock and a valve.

        A shell that was saved has its `parts` and `dimensions`, but no `features`.
        """
        return ()

    def assembly(self, shell: Shell) -> Iterable[str]:
        """For an order: a sentence on how each of this level's own parts is put in its place."""
        return ()


def bears_weight(level: Level) -> bool:
    """Whether the patient stands on this level's sockets."""
    return bool(level.shell_builder and level.shell_builder.bears_weight)
