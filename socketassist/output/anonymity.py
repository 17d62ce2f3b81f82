"""Keeping a patient's name, id and notes out of the few texts that users type and an order would carry."""

import re
import unicodedata
from collections.abc import Iterator

from socketassist.case.case import Case

WITHIN_A_WORD = 4  # a name of this many letters is found inside a longer word too, as in "jsmith"
NOTE_WORDS = 2  # a text that shares this many words in a row with a note quotes it


def _words(text: str) -> list[str]:
    """In lower case and without accents. Letters and digits that touch are two words."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"\d+|[^\W\d_]+", plain)


def _initials(name: str) -> Iterator[list[str]]:
    """As people shorten a name: O'Neill or Smith-Jones may be one letter, and middle names may go."""
    first, _, rest = name.partition(",")
    for order in (name, f"{rest} {first}"):
        for parts in (_words(order), [words[0] for words in map(_words, order.split()) if words]):
            if len(parts) > 1:
                letters = [word[0] for word in parts]
                yield from (letters, [letters[0], letters[-1]], [*letters[:-1][:2], letters[-1]])


def _notes(case: Case) -> Iterator[str]:
    for version in case.record.versions.values():
        yield version.note
        yield from (each.note for each in version.acknowledgements.values())
        yield from (entry.visit.note for entry in version.visit_log if entry.visit)


def identifies(text: str, case: Case) -> bool:
    """Whether a text has a part of the patient's name, their initials or their id, or quotes a note."""
    words, name = _words(text), _words(case.patient.name)
    joined, spaced = "".join(words), f" {' '.join(words)} "
    wholes = ["".join(name), "".join(_words(case.record.patient_id.removeprefix("P-")))]
    if any(word in joined for word in (*name, *wholes) if len(word) >= WITHIN_A_WORD):
        return True
    runs = [[word] for word in name if len(word) > 1] + [name]
    runs += [run for letters in _initials(case.patient.name) for run in (letters, ["".join(letters)])]
    for note in map(_words, _notes(case)):
        runs += [note[at : at + NOTE_WORDS] for at in range(max(len(note) - NOTE_WORDS, 0) + 1)]
        runs += [
            [word] for word in note if word.isdecimal() and len(word) >= WITHIN_A_WORD
        ]  # a record number
    return any(f" {' '.join(run)} " in spaced for run in runs if any(run))
