"""The time of day as the service and all its processes see it."""

import struct
import time
from itertools import cycle
from pathlib import Path

DAY = 86400
# Far enough apart that a stored time shows which of them was in force.
OFFSETS = (0, -2 * DAY, 90 * DAY)


class Clock:
    def __init__(self, workspace):
        self._file, self._offsets = workspace.root / "clock", cycle(OFFSETS)
        self._file.touch()
        self.jump()
        workspace.env |= {"PYTHONPATH": str(Path(__file__).parent / "shifted"), "SOAK_CLOCK": str(self._file)}

    def jump(self):
        with self._file.open("r+b") as file:
            file.write(struct.pack("d", next(self._offsets)))


def true_time(stored):
    return min((stored - offset for offset in OFFSETS), key=lambda moment: abs(moment - time.time()))
