"""Rebuild this plugin's data files: `python -m socketassist_transtibial.rebuild`."""

from socketassist.training.rebuild import main

from . import DATA, TRANSTIBIAL
from .decoys import decoy
from .generator import generate

if __name__ == "__main__":
    main(TRANSTIBIAL, generate, decoy, DATA)
