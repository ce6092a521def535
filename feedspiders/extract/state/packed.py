"""The ways in which frameworks pack state into JSON. A packed value may be used twice, or hold itself."""

from typing import Any

_ASTRO_ARRAYS = (1, 5)


def unflatten(table: list[Any]) -> Any:
    """Nuxt 3 and React Router list each value once, and refer to it by its position. The first is the whole."""
    built: dict[int, Any] = {}

    def value_at(position: Any) -> Any:
        # A negative position stands for `undefined` or the like.
        if not isinstance(position, int) or not 0 <= position < len(table):
            return None
        if position in built:
            return built[position]
        packed = table[position]
        if isinstance(packed, dict):
            members = built[position] = {}
            members.update({name_of(key): value_at(member) for key, member in packed.items()})
        elif not isinstance(packed, list):
            return packed
        elif not packed or not isinstance(packed[0], str) or packed[0] == "Set":
            built[position] = []
            built[position] += [value_at(member) for member in packed if member != "Set"]
        else:
            # A typed value: ["Date", "2026-03-01"], or a wrapper such as ["Reactive", 7].
            built[position] = None
            content = packed[1] if len(packed) == 2 else None
            built[position] = content if packed[0] in ("Date", "D", "BigInt", "URL") else value_at(content)
        return built[position]

    def name_of(key: str) -> str:
        """React Router refers to names by position too, as in "_7"."""
        return str(value_at(int(key[1:]))) if key[:1] == "_" and key[1:].isdecimal() else key

    return value_at(0)


def untag(props: Any) -> Any:
    """Astro writes each value as a pair of its type and itself."""
    if isinstance(props, dict):
        return {key: untag(pair) for key, pair in props.items()}
    if not isinstance(props, list) or len(props) != 2:
        return None
    kind, value = props
    if kind in _ASTRO_ARRAYS and isinstance(value, list):
        return [untag(member) for member in value]
    return untag(value) if isinstance(value, dict) else value
