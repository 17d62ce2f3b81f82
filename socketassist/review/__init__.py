"""Sockets that were made elsewhere, and later scans of a limb.

A socket (`existing`). Its innermost surface is found by casting rays from inside it, so a mould, one wall and
two walls are alike. One that already covers the limb stays where it is; any other is aligned from several
turns about its tip. The alignment (`overlay`) is point to plane, and counts the joint and thinly covered bone
for more than flesh. The usual differences (gross sizing, each zone, a distal gap) are fitted along with the
pose, and anything else is an outlier, so neither a carve nor a gap is averaged away. What is left over is the
evidence for another limb, and the same fit of the mirror image is that for the other side.

After HC Laplacian smoothing, it is measured and flagged by the code that judges proposals. A mould shows no
trimline, so the template's stands in, on the mould's own shelf. The flare is taken off from its foot up.
Above its edge a socket is taken to rejoin the limb, so an open socket's upper descriptors are partly the
limb's.

A later scan (`limb_change`) is aligned in the same way, with flesh counting for little and free to shrink.
Both are measured from the earlier scan's datum, on its axis. The later limb keeps the earlier skeleton and
landmarks, so the zones of a design that is carried over stay on the same anatomy.

A joint that folds may be at another angle in either (`posture`). Its bend is fitted along with the pose, and
the upper part is turned back before it is measured.
"""
