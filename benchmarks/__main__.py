"""Runs the named benchmarks, or all, each in a process of its own."""

import subprocess
import sys

BENCHMARKS = (
    "usual",
    "refresh",
    "long_history",
    "startup",
    "large",
    "detection",
    "scale",
    "browser",
    "watching",
    "big_home",
    "nodes",
    "service",
    "imports",
)

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"unknown benchmark {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
failures = 0
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n== {name}", flush=True)
    failures += bool(subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]))
sys.exit(bool(failures))
