"""With this folder on PYTHONPATH, the time of day is ahead by the seconds in the file $SOAK_CLOCK."""

import mmap
import os
import struct
import time

with open(os.environ["SOAK_CLOCK"], "rb") as file:
    _offset = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
_true_time = time.time


def _shifted_time():
    return _true_time() + struct.unpack("d", _offset)[0]


# Libraries keep time.time in their classes, where it must not turn into a method.
time.time = staticmethod(_shifted_time)
