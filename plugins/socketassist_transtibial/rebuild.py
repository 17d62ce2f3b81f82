"""Rebuild this plugin's data files: `python -m socketassist_transtibial.rebuild`."""

from socketassist.modelling.training.rebuild import main
from socketassist.modelling.training.scanner import Habits

from . import DATA, TRANSTIBIAL
from .decoys import decoy
from .generator import generate

HABITS = Habits(pivot=(0, 3, 15), most_bend_deg=55, child_share=0.14, blend_share=0.4)

if __name__ == "__main__":
    main(TRANSTIBIAL, generate, decoy, HABITS, DATA)
