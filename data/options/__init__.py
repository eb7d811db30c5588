"""Every option, declared once for the command line, `study.toml` and Python.

Each group is a dataclass. These modules load for `eqsmith --help`, so they import nothing heavy.
"""

from dataclasses import field
from typing import Any


def option(default: Any, description: str, metavar: str = "", *, commas: bool = False, cli: bool = True) -> Any:
    """A field of an option group.

    On the command line a tuple is an option that may repeat, and a dict one that takes NAME=VALUE.
    With `commas`, one value may also list several. Without `cli`, the command line lacks it.
    """
    metadata = {"description": description, "metavar": metavar, "commas": commas, "cli": cli}
    if isinstance(default, dict):
        return field(default_factory=dict, metadata=metadata)
    return field(default=default, metadata=metadata)
