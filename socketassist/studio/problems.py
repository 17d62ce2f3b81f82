"""Errors as the page shows them."""

import logging
import traceback

from pydantic import ValidationError

from socketassist.core.errors import SocketAssistError
from socketassist.core.refusals import name_and_unit, refused
from socketassist.forms.refusals import as_typed
from socketassist.studio.messages import Problem

log = logging.getLogger("socketassist.studio")
log.addHandler(logging.NullHandler())


def problem(error: Exception) -> Problem:
    """In words for the user, and with nothing of a patient in the log."""
    if isinstance(error, SocketAssistError):
        return Problem.of(
            error, message=sentence(as_typed(error)), argument=error.fields.get("detail", error.argument)
        )
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        name = next((part for part in reversed(first["loc"]) if isinstance(part, str)), "request")
        words, unit = name_and_unit(name[:40])
        message = refused(f"The {words}", first, unit)
        return Problem(message=message, code="bad_input", argument=name)
    # Only the place in the code is logged: an error's own text may quote a patient's details.
    log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    message = f"That failed, through a fault in the program ({type(error).__name__}). Your work is safe."
    return Problem(message=message, code="internal")


def sentence(text: str) -> str:
    """With a capital, unless it starts with a file's name."""
    return text if text.partition(" ")[0].endswith(":") else text[:1].upper() + text[1:]
