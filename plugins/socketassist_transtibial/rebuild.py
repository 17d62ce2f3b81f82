"""Rebuild this plugin's data files: `python -m socketassist_transtibial.rebuild`."""

from socketassist.modelling.training.rebuild import Training, main
from socketassist_transradial.training_shapes import ARMS

from . import DATA
from .training_shapes import LEGS

TRAINING = Training(LEGS, other_levels=[ARMS], scans=20_000, further_scans=6_000)

if __name__ == "__main__":
    main(TRAINING, DATA)
