"""The `socketassist` command: a thin layer over the public API."""

import atexit
import gc
import io
import os
import sys
import warnings
from pathlib import Path

from socketassist import SocketAssistError
from socketassist.cli.printing import print_line
from socketassist.core.memory import reuse_large_blocks

# New objects between garbage collections. At Python's 700, imports spend 0.15 s looking for none to free.
# A whole design makes about 200,000, and so is never interrupted.
GC_THRESHOLD = 300_000
# The option for each of the library's arguments that an error may point to.
OPTIONS = {
    name: "--" + name.partition("_")[0]
    for name in [
        "comfort",
        "date",
        "force",
        "from",
        "interface",
        "jobs",
        "landmarks",
        "level",
        "library",
        "liner_mm",
        "model",
        "name",
        "pistoning_mm",
        "port",
        "restore",
        "scheduler",
        "sex",
        "side",
        "socks",
        "suspension",
        "tape",
        "trust",
        "units",
        "finding",
        "height_cm",
        "age_years",
        "weight_kg",
    ]
}


ABOUT_A_GIVEN_TAPE = ("bad_tape", "too_few_measures", "measures_disagree")


def main() -> None:
    # The matrices are small. On a busy computer, BLAS's own threads wait for each other: a fit then took four
    # times as long, and the terminal left keys unanswered for a minute. NumPy reads this as it loads.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(GC_THRESHOLD)
    atexit.register(gc.freeze)  # nor need the libraries be searched as the process ends
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                errors="backslashreplace"
            )  # a console that can't show a name mustn't fail the job
    if _wants_ui(arguments := sys.argv[1:]):
        from socketassist.tui.app import SocketApp

        app = SocketApp(Path(arguments[0]) if arguments else None)
        app.run()
        sys.exit(app.return_code)
    warnings.showwarning = lambda message, *_, **__: print_line(f"Warning: {message}", stderr=True)
    if arguments[:1] != ["studio"]:  # which runs all day
        reuse_large_blocks()
    try:
        from socketassist.cli.commands import application

        command = application(*arguments[:1])
        command(prog_name="socketassist", windows_expand_args=False)  # or "~3 mm" would be a folder
    except SocketAssistError as error:
        argument = str(error.fields.get("detail", error.argument))  # of the patient's details, the wrong one
        option = (
            f" {'Check' if 'detail' in error.fields else 'Use'} {OPTIONS[argument]}."
            if argument in OPTIONS and error.code not in ABOUT_A_GIVEN_TAPE
            else ""
        )
        if isinstance(
            codes := error.fields.get("codes"), tuple
        ):  # of the alerts that stand, which --accept takes
            option += f" ({', '.join(dict.fromkeys(codes))})"
        print_line(f"Error: {error}{option}", stderr=True)
        sys.exit(2)


def _wants_ui(arguments: list[str]) -> bool:
    """With nothing, or with one file. A command's name has no suffix."""
    if len(arguments) > 1 or not all(Path(text).suffix and not text.startswith("-") for text in arguments):
        return False
    if arguments and not (sys.stdin.isatty() and sys.stdout.isatty()):
        print_line(
            "Error: the terminal UI needs a terminal. In a script, use: socketassist design SCAN ...",
            stderr=True,
        )
        sys.exit(2)
    return sys.stdin.isatty() and sys.stdout.isatty()
