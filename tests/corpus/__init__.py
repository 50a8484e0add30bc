"""Made-up answers. Each module has CORRECT, {name: answers}, and MISTAKES, {name: Wrong}.

`answers` maps answer cells' ids to their source; the other cells keep the master's solution.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Wrong:
    answers: dict
    loses: set
    """Exactly the parts that lose points."""
    hint: str | tuple
    """Regular expressions that those parts' messages must all match, in any letter case."""
    never: str = ""
    """A regular expression for what would be untrue, and so must be in no message."""
