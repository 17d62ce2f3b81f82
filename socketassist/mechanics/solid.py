"""A nearly incompressible neo-Hookean solid of eight-node bricks, at finite strain. Units are mm, N and MPa.

The strain energy is  G/2 (tr F'F - 3) - G (J - 1) + (K + G/3)/2 (J - 1)^2.  As J goes to 1 this is the
incompressible neo-Hookean solid, and at small strain it is Hooke's with the moduli G and K. The first term is
quadratic in the nodes' positions, so it is one constant matrix. J is each brick's whole volume ratio (mean
dilatation), which keeps the bricks from locking. Neither term is singular, so a solver may pass through
shapes that are inside out.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from socketassist.geometry.arrays import Array, Value

# A brick's corners: one face anticlockwise as seen from the other, and then the other.
CORNERS = np.array([(x, y, z) for z in (-1, 1) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))], dtype=float)
_FACTORS = 1 + (CORNERS / np.sqrt(3))[:, None] * CORNERS
SHAPES = _FACTORS.prod(-1) / 8  # (Gauss point, corner)
_SLOPES = SHAPES[..., None] * CORNERS / _FACTORS  # (Gauss point, corner, local axis)
# A brick's volume is exactly the sum of _TRIPLE[a, b, c] x[a] y[b] z[c] over its corners.
_TRIPLE = np.einsum("gai,gbci->abc", _SLOPES, np.cross(_SLOPES[:, :, None], _SLOPES[:, None]))
# Under a pressure of a few times G, bricks whose volume is judged as a whole buckle in an hourglass pattern.
# So their stiffness against uneven strain is raised by this share. The effect fades as they get smaller.
HOURGLASS_STIFFENING = 1.0
_ROW, _COLUMN = np.array([1, 2, 0]), np.array([2, 0, 1])  # where each axis stands in a cross product


@dataclass(frozen=True, eq=False)
class Bricks(Value):
    """Connectivity alone, which meshes of one pattern share. A brick may repeat nodes, to make a wedge."""

    corners: Array  # (bricks, 8): node numbers

    @cached_property
    def _pairing(self) -> tuple[Array, csr_array]:
        count = int(self.corners.max()) + 1
        keys, pair = np.unique(self.corners[:, :, None] * count + self.corners[:, None], return_inverse=True)
        return np.stack(np.divmod(keys, count)), _summing(pair.ravel(), np.float32)

    @property
    def pairs(self) -> Array:
        """(2, pairs): the nodes that share a brick, each with itself too, sorted."""
        return self._pairing[0]

    def sum_by_pair(self, values: Array) -> Array:
        """(bricks, 8, 8, ...) values, added up to (pairs, n)."""
        return self._pairing[1] @ values.reshape(self.corners.size * 8, -1)

    @cached_property
    def _by_node(self) -> csr_array:
        return _summing(self.corners.ravel(), np.float64)

    def sum_by_node(self, values: Array) -> Array:
        """(bricks, 8, 3) values, added up to (nodes, 3)."""
        return self._by_node @ values.reshape(-1, 3)


def _summing(group: Array, dtype: type) -> csr_array:
    return csr_array((np.ones(len(group), dtype), (group, np.arange(len(group)))))


@dataclass(frozen=True, eq=False)
class Strained(Value):
    """A solid in one deformed shape."""

    forces: Array  # (nodes, 3): what must be applied to hold it there
    volume_ratios: Array  # (bricks,)
    gradients: Array  # (bricks, 8, 3): of each brick's volume
    curvatures: Array  # (3, bricks, 8, 8): that volume's second derivatives, by the third axis


@dataclass(frozen=True, eq=False)
class ElasticBody(Value):
    """A mesh at rest, with each brick's moduli in MPa."""

    bricks: Bricks
    nodes: Array  # (nodes, 3)
    shear: Array  # (bricks,)
    bulk: Array  # (bricks,)

    @cached_property
    def _integrals(self) -> tuple[Array, csr_array]:
        """The volume at each Gauss point, and the energy's first term, (nodes, nodes) for any one axis."""
        along = _SLOPES.transpose(0, 2, 1) @ self.nodes[self.bricks.corners][:, None]
        cofactors = np.cross(along[:, :, _ROW], along[:, :, _COLUMN])
        determinants = (along[:, :, 0] * cofactors[:, :, 0]).sum(-1)
        slopes = (_SLOPES @ cofactors).transpose(0, 2, 1, 3).reshape(-1, 8, 24)
        weighted = slopes / np.repeat(determinants, 3, axis=1)[:, None]
        whole, mean = weighted @ slopes.transpose(0, 2, 1), slopes.reshape(-1, 8, 8, 3).sum(2)
        affine = mean @ mean.transpose(0, 2, 1) / determinants.sum(1)[:, None, None]
        stiffened = whole + HOURGLASS_STIFFENING * (whole - affine)
        values = self.bricks.sum_by_pair(self.shear[:, None, None] * stiffened)[:, 0]
        rows, columns = self.bricks.pairs
        starts = np.searchsorted(rows, np.arange(len(self.nodes) + 1))
        return determinants, csr_array((values, columns, starts))

    @cached_property
    def volumes(self) -> Array:
        """(bricks,): at rest."""
        return self._integrals[0].sum(1)

    @property
    def tangled(self) -> bool:
        """Whether a brick is inside out anywhere, at rest."""
        return not (self._integrals[0] > 0).all()

    @property
    def _stretching(self) -> csr_array:
        return self._integrals[1]

    @cached_property
    def _dilating(self) -> Array:
        return self.bulk + self.shear / 3

    def _volume_stress(self, volume_ratios: Array) -> Array:
        return self._dilating * (volume_ratios - 1) - self.shear

    def strained(self, positions: Array) -> Strained:
        """The solid with its nodes at these (nodes, 3) positions."""
        corners = np.ascontiguousarray(positions.T[:, self.bricks.corners])
        curvatures = (corners.reshape(-1, 8) @ _TRIPLE.reshape(64, 8).T).reshape(3, -1, 8, 8)
        gradients = np.stack(
            [
                np.einsum("eab,eb->ea", curvatures[third], corners[second])
                for second, third in zip(_ROW, _COLUMN, strict=True)
            ],
            axis=-1,
        )
        ratios = np.einsum("ea,ea->e", gradients[..., 0], corners[0]) / self.volumes
        pushing = self.bricks.sum_by_node(self._volume_stress(ratios)[:, None, None] * gradients)
        return Strained(self._stretching @ positions + pushing, ratios, gradients, curvatures)

    def predicted_ratios(self, strained: Strained, step: Array) -> Array:
        """(bricks,): the volume ratios after a (nodes, 3) step, to first order."""
        change = np.einsum("eai,eai->e", strained.gradients, step[self.bricks.corners])
        return strained.volume_ratios + change / self.volumes

    def stiffness(self, strained: Strained, volume_ratios: Array, geometric: float = 1.0) -> Array:
        """(pairs, 3, 3): the tangent, in single precision, with the stress of these volume ratios.

        `geometric` scales the part that the stress adds as the bricks turn. The rest is positive definite.
        """
        gradients = (strained.gradients * np.sqrt(self._dilating / self.volumes)[:, None, None]).astype("f")
        first = np.repeat(gradients, 3, axis=2)[:, :, None]
        blocks = self.bricks.sum_by_pair(first * np.tile(gradients, 3)[:, None]).reshape(-1, 3, 3)
        stress = geometric * self._volume_stress(volume_ratios)[:, None, None]
        for axis in range(3):
            turning = self.bricks.sum_by_pair((stress * strained.curvatures[axis]).astype("f"))[:, 0]
            blocks[:, _ROW[axis], _COLUMN[axis]] += turning
            blocks[:, _COLUMN[axis], _ROW[axis]] -= turning
            blocks[:, axis, axis] += self._stretching.data
        return blocks


def moduli(young: Array, poisson: float) -> tuple[Array, Array]:
    """The shear and the bulk modulus."""
    return young / (2 + 2 * poisson), young / (3 - 6 * poisson)
