"""A limb's flags, from the limb and its record alone.

Every path to a limb ends here, so none can drop one.
"""

from collections.abc import Iterator
from dataclasses import replace

from socketassist.core.confirmation import READ_FROM_COLOUR
from socketassist.core.errors import InputError
from socketassist.core.flags import Flag
from socketassist.core.limb import Limb
from socketassist.fitting.checks import check_limb, fit_flags, merged
from socketassist.fitting.colour_flags import colour_flags
from socketassist.fitting.patient_checks import SOURCE, patient_flags
from socketassist.fitting.rectified import scanned_socket_flags
from socketassist.fitting.seams import seam_flags
from socketassist.fitting.tape_checks import tape_flags


def flagged(limb: Limb) -> Limb:
    """The limb with its flags worked out again."""
    found = limb.record.findings if limb.record else ()
    findings = [*(flag for flag in found if flag.code not in READ_FROM_COLOUR), *colour_flags(limb, found)]
    flags = [*_patient_flags(limb), *tape_flags(limb), *fit_flags(limb), *findings, *check_limb(limb)]
    flags = [*scanned_socket_flags(limb), *flags]
    # What isn't a limb has steps of its own.
    if not (limb.fit.resembles or any(flag.code in ("already_rectified", "no_joint") for flag in flags)):
        flags += seam_flags(limb)
    return replace(limb, flags=merged(flags))


def _patient_flags(limb: Limb) -> Iterator[Flag]:
    """A detail that would be refused if it were typed now is an alert, so that a stored case still opens."""
    try:
        yield from patient_flags(limb)
    except InputError as error:
        message, detail = str(error), str(error.fields["detail"])
        yield Flag(
            "patient_details", "alert", detail, message[0].upper() + message[1:], "Correct it.", SOURCE
        )
