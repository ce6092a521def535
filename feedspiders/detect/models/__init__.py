"""The fitted models. Each is a file of weights beside this one, which `python -m training.fit` writes."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

# What was measured, by name. Most values lie between 0 and 1, and a missing one is 0.
Features = dict[str, float]

# A feature is named as a reason if it moves the score by this much, and only the weightiest are.
_LEAST_REASON = 0.25
_MOST_REASONS = 4
# Odds of 400 to 1, as a score, are a full lead. A larger one says no more.
_FULL_LEAD = 6
# A feature holds for a run where it is nearer to 1 than to 0.
HOLDS = 0.5


@dataclass(frozen=True)
class Model:
    """A linear model. Its score is the logarithm of the odds."""

    bias: float
    weights: Mapping[str, float]
    # For each feature: its usual value, and what to say where it is higher and where it is lower.
    wording: Mapping[str, tuple[float, str, str]] = field(default_factory=dict)

    def score(self, features: Features) -> float:
        return self.bias + sum(value * self.weights.get(name, 0) for name, value in features.items() if value)

    def chance(self, features: Features) -> float:
        return chances([self.score(features), 0])[0]

    def reasons(self, features: Features, rival: Features | None = None) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """What speaks for these features, and what against them: beside a rival's, or else beside the usual ones."""
        effects = []
        for name, (usual, higher, lower) in self.wording.items():
            excess = features.get(name, 0) - (usual if rival is None else rival.get(name, 0))
            effect, phrase = excess * self.weights[name], higher if excess > 0 else lower
            if phrase and abs(effect) >= _LEAST_REASON:
                effects.append((effect, phrase))
        effects.sort(key=lambda pair: -abs(pair[0]))
        pros = dict.fromkeys(phrase for effect, phrase in effects if effect > 0)
        cons = dict.fromkeys(phrase for effect, phrase in effects if effect < 0)
        return tuple(pros)[:_MOST_REASONS], tuple(cons)[:_MOST_REASONS]


@cache
def model(name: str) -> Model:
    """Read at its first use."""
    stored = json.loads(files(__name__).joinpath(f"{name}.json").read_text(encoding="utf-8"))
    features = stored["features"].items()
    return Model(
        stored["bias"],
        {name: one["weight"] for name, one in features},
        {name: (one["usual"], one.get("higher", ""), one.get("lower", "")) for name, one in features},
    )


def chances(scores: Sequence[float]) -> list[float]:
    """For rivals of which one is right."""
    top = max(scores)
    odds = [math.exp(score - top) for score in scores]
    return [one / sum(odds) for one in odds]


def lead(score: float, rivals: Sequence[float]) -> float:
    """How far a score is ahead of all its rivals together, from 0 for a tie to 1 for odds of 400 to 1."""
    share = chances([score, *rivals])[0]
    return min(math.log(share / max(1 - share, 1e-9)) / _FULL_LEAD, 1) if share > 1 / 2 else 2 * share - 1


def scaled(value: float, full: float) -> float:
    """A size as a feature: on a logarithmic scale, from 0 to 1 at `full` and beyond."""
    return min(math.log1p(value) / math.log1p(full), 1)
