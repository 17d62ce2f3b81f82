"""Building, validating, fetching, sampling and training shape models.

`build` follows Sunderland et al. 2024:

1. Align (`subjects`, `alignment`). A left limb is mirrored. With bones, the level's `Anatomy` gives a frame,
   and ICP puts the main bone on the built-in one. Skin alone takes the built-in fit, with any marks.
2. Trim (`correspondence`), where the `Anatomy` says, or at a fixed height for skin alone. If the scans stop
   lower, the whole cohort's trim drops until most of them reach it.
3. Register. The skin becomes rings and spokes, anchored at the tip, the datum and the trim. Each built-in
   bone is drawn onto the person's by non-rigid ICP.
4. Scale every limb to one intact length, and take the PCA (`population.model`). Each vertex counts for its
   area, so the modes don't depend on the meshing.
5. Record whichever way of finding bones from skin errs least (`bones`). The fit then uses that one.
"""
