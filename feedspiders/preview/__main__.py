"""The preview worker. It answers each line of standard input on standard output, and ends when its input does."""

import os
import sys

from feedspiders.preview.spider import answer_all
from feedspiders.store.paths import Home

if __name__ == "__main__":
    # A user's spider may print, so the answers get the pipe to themselves.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    answer_all(Home.find(), sys.stdin.buffer, answers)
