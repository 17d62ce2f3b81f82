"""Rebuild this plugin's data files: `python -m socketassist_transradial.rebuild`."""

from socketassist.modelling.training.rebuild import Training, main
from socketassist_transtibial.training_shapes import LEGS

from . import DATA
from .training_shapes import ARMS

TRAINING = Training(ARMS, other_levels=[LEGS], scans=12_000, further_scans=1_000)

if __name__ == "__main__":
    main(TRAINING, DATA)
