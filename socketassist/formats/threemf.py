"""Writing one mesh as a 3MF package, which unlike STL states its unit and keeps its shared vertices.

trimesh's writer would add lxml and networkx to the install (32 MB), and takes three times as long.
"""

import io
import zipfile
from html import escape

from socketassist.core.errors import printable
from socketassist.geometry.mesh import Mesh

_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_MAKING = "http://schemas.microsoft.com/3dmanufacturing"
_MODEL = "3D/3dmodel.model"
_TYPES = (
    f'<Types xmlns="{_PACKAGE}/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>'
    "</Types>"
)
_RELATIONSHIPS = (
    f'<Relationships xmlns="{_PACKAGE}/relationships">'
    f'<Relationship Id="model" Target="/{_MODEL}" Type="{_MAKING}/2013/01/3dmodel"/></Relationships>'
)
_VERTEX = '<vertex x="%.6f" y="%.6f" z="%.6f"/>\n'
_TRIANGLE = '<triangle v1="%d" v2="%d" v3="%d"/>\n'


def threemf_bytes(mesh: Mesh, name: str) -> bytes:
    """The mesh in mm. Its build item moves it onto the bed, whose corner is 3MF's origin."""
    x, y, z = 0.0 - mesh.vertices.min(0)
    model = (
        f'<model unit="millimeter" xml:lang="en" xmlns="{_MAKING}/core/2015/02">\n'
        '<metadata name="Application">socketassist</metadata>\n'
        f'<resources><object id="1" type="model" name="{escape(printable(name))}"><mesh>\n'
        f"<vertices>\n{_VERTEX * len(mesh.vertices) % tuple(mesh.vertices.ravel().tolist())}</vertices>\n"
        f"<triangles>\n{_TRIANGLE * len(mesh.faces) % tuple(mesh.faces.ravel().tolist())}</triangles>\n"
        "</mesh></object></resources>\n"
        f'<build><item objectid="1" transform="1 0 0 0 1 0 0 0 1 {x:.6f} {y:.6f} {z:.6f}"/></build></model>'
    )
    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for path, text in {
            "[Content_Types].xml": _TYPES,
            "_rels/.rels": _RELATIONSHIPS,
            _MODEL: model,
        }.items():
            # An entry with no date keeps the file the same from run to run.
            archive.writestr(zipfile.ZipInfo(path), _XML + text, zipfile.ZIP_DEFLATED, compresslevel=1)
    return package.getvalue()
