"""Checks of a table before any fit. They name what they find, and drop no row."""
