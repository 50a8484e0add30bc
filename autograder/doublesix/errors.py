"""What reaches an instructor as a sentence rather than a traceback."""

import logging

log = logging.getLogger("doublesix")


class Refusal(Exception):
    """A command cannot do its job. The message names the cause and the next step."""


class Problem(Refusal):
    """One submission cannot be graded without a person. The rest of the class still is."""
