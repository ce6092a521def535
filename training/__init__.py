"""Measuring labelled pages and fitting the models of detection. docs/refitting.md says how."""

import os

# The fits are so small that threads only wait for each other, which takes ten times as long on a busy machine.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
