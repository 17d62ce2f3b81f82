"""What a level's networks are trained on: its limbs from three independent sources, and all else."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat

from socketassist.fitting.pose.networks import Kind
from socketassist.geometry.arrays import Array, norm
from socketassist.modelling.training import scanner
from socketassist.modelling.training.blends import blend
from socketassist.modelling.training.bodies import BodyLimb
from socketassist.modelling.training.intact import Amputation, amputated
from socketassist.modelling.training.scanner import Rng, ScanVariety, Simulated
from socketassist.modelling.training.silhouettes import Silhouettes
from socketassist.population import decoys
from socketassist.population.specimen import Generator, Specimen

LIMB_SOURCES = ("generator", "silhouettes", "bodies")
BLENDED_LIMBS, BLENDED_FLEXION_DEG = 5, 30
BELOW_JOINT_SHARE = 0.04  # of a level's scans stop short of the joint


@dataclass(frozen=True)
class LimbShapes:
    """All the ways in which a level can make a limb."""

    generate: Generator
    silhouettes: Silhouettes
    body: BodyLimb
    amputation: Amputation
    variety: ScanVariety
    extremity: Callable[[Rng], Array]  # the skin grid of the hand or the foot that an intact limb ends in
    blended_share: float = 0.0  # of the generator's limbs: see `blends`

    def limbs(self, source: str, rng: Rng) -> Iterator[Specimen]:
        """Endless random limbs from one of `LIMB_SOURCES`."""
        straight: list[Specimen] = []
        while True:
            if source != "generator":
                intact = (self.body if source == "bodies" else self.silhouettes).draw(rng)
                yield self.amputation.residual_limb(intact, rng)
            elif len(straight) > BLENDED_LIMBS and rng.random() < self.blended_share:
                chosen = rng.choice(len(straight), BLENDED_LIMBS, replace=False)
                yield blend([straight[index] for index in chosen], self.amputation.level.landmarks, rng)
            else:
                yield (limb := self.generate(rng))
                straight += [limb] * (abs(limb.flexion_deg) < BLENDED_FLEXION_DEG)

    def scans(self, source: str, rng: Rng) -> Iterator[Simulated]:
        """Endless scans of those limbs."""
        usual_size_mm = self.amputation.level.population().model.size_mm
        for limb in self.limbs(source, rng):
            spans_mm = ((-70, -5), (35, 60), (55, 110), (110, 340))  # above the joint
            top_mm = rng.uniform(*spans_mm[rng.choice(4, p=[BELOW_JOINT_SHARE, 0.08, 0.38, 0.5])])
            yield scanner.simulate(limb, usual_size_mm, top_mm, self.variety, rng)


@dataclass(frozen=True)
class Source:
    """One source of training scans."""

    name: str  # ends with that of the limb source that it needs, if any
    scans: Callable[[Rng], Iterator[Simulated]]
    share: float  # of the search's examples


def sources(own: LimbShapes, others: Sequence[LimbShapes]) -> list[Source]:
    """A level's own limbs, and what must be told from them: other levels, intact limbs and objects."""

    def of_own_level(name: str, share: float) -> Source:
        return Source(name, lambda rng: own.scans(name, rng), share)

    def of_other_level(shapes: LimbShapes, name: str) -> Source:
        def scans(rng: Rng) -> Iterator[Simulated]:
            for scan in shapes.scans(name, rng):
                yield replace(scan, kind=Kind.OTHER_LEVEL) if scan.kind == Kind.JOINT else scan

        return Source(f"{shapes.amputation.level.name}-{name}", scans, 0.045 / len(others))

    def of_each(name: str, draw: Callable[[Rng], Simulated], share: float) -> Source:
        return Source(name, lambda rng: map(draw, repeat(rng)), share)

    def any_level(rng: Rng) -> LimbShapes:
        return (own, own, *others)[rng.integers(len(others) + 2)]

    def whole_limb(rng: Rng) -> Simulated:
        return scanner.of_mesh(*any_level(rng).body.with_hand_or_foot(rng), Kind.INTACT, rng)

    def extremity(rng: Rng) -> Simulated:
        return scanner.of_grid(any_level(rng).extremity(rng), Kind.INTACT, rng)

    def jointless(rng: Rng) -> Simulated:
        intact = own.silhouettes.draw(rng)
        if rng.random() < 0.35:  # cut through the upper segment
            skin = amputated(intact, intact.segment_mm * rng.uniform(0.08, 0.4), rng).skin
            return scanner.of_grid(skin - [0, 0, skin[0, 0, 2] + 100], Kind.NO_JOINT, rng)
        ring = intact.skin[rng.integers(15, 40)]
        return scanner.of_grid(
            decoys.plain_tube(float(norm(ring - ring.mean(0)).mean()), rng), Kind.NO_JOINT, rng
        )

    def thing(rng: Rng) -> Simulated:
        skin = (decoys.solid if rng.random() < 0.45 else decoys.bottle)(rng)
        return scanner.of_grid(skin * rng.uniform(0.55, 1.1), Kind.OBJECT, rng)

    return [
        *map(of_own_level, LIMB_SOURCES, (0.31, 0.24, 0.18)),
        *(of_other_level(shapes, name) for shapes in others for name in LIMB_SOURCES),
        of_each("intact-bodies", whole_limb, 0.025),
        of_each("extremities", extremity, 0.02),
        of_each("jointless", jointless, 0.055),
        of_each("objects", thing, 0.035),
    ]
