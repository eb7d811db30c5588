"""The machinery behind `formulas.proofs`: intervals, slopes, algebra and subdivision."""
