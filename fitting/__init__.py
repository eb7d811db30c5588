"""From tests to formulas: teachers, engines, constants, validation and calibration."""
