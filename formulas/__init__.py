"""Formulas: expressions, names and units, the one evaluator, proofs and the run record."""
