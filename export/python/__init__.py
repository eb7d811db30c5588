"""`formula.py`: one function that needs only the standard library."""

from eqsmith.export.python.function import python_module

__all__ = ["python_module"]
