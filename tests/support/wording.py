"""Finding a program's words in what a user reads."""

import re

import pypdfium2

from socketassist.core.level import spoken

# Files and sources.
FILE_NAMES = re.compile(r"\S+\.(stl|aop|pdf|json|toml|obj|3mf)\b|\S+\.\w+/\S+")
PROGRAM_WORDS = re.compile(
    r"\w*[a-z]_\w+|`|Input should|(greater|less) than or equal|valid (number|integer)|\bNone\b(?![.:])"
    r"|\b(Petg|petg|Tough pla|tough pla|ptb|tsb|Ptb|Tsb|builtin)\b|\d\.\d{4}"
    + "".join(f"|(?i:{spoken(name)})" for name in ("lateral_shaft", "scarpas_triangle", "behind_trochanter"))
)


def program_words(*texts):
    """Each one that is found, with the words around it."""
    text = FILE_NAMES.sub("", "\n".join(texts))
    return [text[max(m.start() - 30, 0) : m.end() + 30] for m in PROGRAM_WORDS.finditer(text)]


def pdf_text(path):
    pages = (page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path))
    return " ".join(" ".join(pages).split())
