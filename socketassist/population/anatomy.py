"""What a level tells the core so that models with bones can be built, described and fetched."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from socketassist.core.progress import Progress
from socketassist.geometry.arrays import Array
from socketassist.geometry.frames import Frame
from socketassist.geometry.mesh import Mesh
from socketassist.population.limbmodel import LimbModel

Bones = Mapping[str, Mesh]
# The words for less and for more of a measure. Every level has these measures.
PLAIN_TRAITS = {"length_mm": ("shorter", "longer"), "volume_ml": ("smaller", "larger")}


@dataclass(frozen=True)
class Download:
    """A published model. Its files are checked against their SHA-256 before `convert` sees them."""

    name: str
    url: str  # of the folder that holds the files, at a fixed version
    checksums: Mapping[str, str]
    licence: str
    citation: str
    convert: Callable[[Mapping[str, bytes], Progress], LimbModel]


@dataclass(frozen=True)
class Anatomy:
    """Bones are those of a right limb, in millimetres, under the names that the built-in model gives them."""

    main_bone: str  # the one that was cut through. Limbs are aligned on it, and sized by its intact length
    needed_bones: tuple[str, ...]  # what the functions below look at
    trimmed_bones: tuple[str, ...]  # those that run on above the trim
    frame: Callable[[Bones, Array], Frame]  # the joint's frame, given the main bone's axis either way up
    trim_mm: Callable[[Bones], float]  # the height at which to trim, from bones in that frame
    landmarks: Callable[[Bones, float], Mapping[str, Array]]  # on the bones, given the intact length
    traits: Mapping[str, tuple[str, str]]  # like `PLAIN_TRAITS`
    downloads: tuple[Download, ...] = ()
