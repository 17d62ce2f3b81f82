"""The report's font files. Unpacking them needs no ReportLab, so another thread can do it early."""

from functools import cache


@cache
def fira_go() -> tuple[bytes, bytes]:
    """The regular and the bold."""
    import pymupdf_fonts

    return pymupdf_fonts.myfont("figo"), pymupdf_fonts.myfont("figbo")
