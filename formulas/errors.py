"""What eqsmith raises and warns."""


class InputError(ValueError):
    """Something that the user can put right. The message names the cause and the cure."""


class RangeWarning(UserWarning):
    """A member lies outside the tests that the formula was fitted to."""
