"""The files of a run, each printed from the one expression."""
