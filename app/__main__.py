"""`python -m eqsmith`."""

from eqsmith.cli import main

main()
