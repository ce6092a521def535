"""A probe in a process of its own: a Question on standard input, its Answer on standard output."""

import sys
from contextlib import redirect_stdout

import msgspec

from feedspiders.home import Home
from feedspiders.probe.messages import Question
from feedspiders.probe.spider import ask

if __name__ == "__main__":
    # A user's spider may print.
    with redirect_stdout(sys.stderr):
        answer = ask(Home.find(), msgspec.json.decode(sys.stdin.buffer.read(), type=Question)).answer
    sys.stdout.buffer.write(msgspec.json.encode(answer))
