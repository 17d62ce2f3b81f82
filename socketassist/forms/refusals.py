"""An error as it is shown to someone who types in a form."""

from socketassist.core.errors import SocketAssistError
from socketassist.core.restating import is_about_measures, restated
from socketassist.formats.user_settings import saved_units


def as_typed(error: SocketAssistError) -> str:
    """Its message, with the patient's measures in the units that the forms take."""
    return restated(str(error), saved_units()) if is_about_measures(error) else str(error)
