"""A probe's view of the notebook that is being graded."""

import ast
import math
import re
import reprlib
from collections.abc import Callable, Iterator, Sequence, Set, ValuesView
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from doublesix.checking.verdicts import Doubt, Mistake
from doublesix.statements.exceptions import own_line, say
from doublesix.statements.failures import Needs
from doublesix.statements.tracing import statements


@dataclass
class Student:
    """The student's names, the rules in force, and the source of each cell run so far."""

    names: dict[str, Any]
    rules: Any = None
    cells: Sequence[str] = ()
    memo: dict[str, Any] = field(default_factory=dict)
    """Shared by one notebook's probes, so that costly work is done once."""
    needs: Needs = field(default_factory=Needs)
    """What the probe has asked for and met, by which a failure further up is known to matter."""

    def get(self, name: str) -> Any:
        """The value of a variable that the student had to define."""
        self.needs.names.add(name)
        if self.names.get(name) is None or self.names[name] is Ellipsis:
            advice = "Check its spelling, and that the cell which defines it runs without an error."
            if name in self.names:
                advice = "Check that its cell runs to the end, and that any function it comes from has a `return`."
            raise Mistake(f"`{name}` has no value. {advice}", f"leave {name} undefined")
        return self.names[name]

    def function(self, name: str) -> Callable[..., Any]:
        value = self.get(name)
        if not callable(value):
            raise Mistake(
                f"`{name}` should be a function, but it is {describe(value)}. Was the name reused for something else?",
                f"overwrite {name}",
            )
        return value

    def number(self, name: str) -> float:
        """A variable that should hold one finite number, of any numeric type or in a container of one."""
        value = self.get(name)
        number = as_number(value)
        if number is None:
            raise Mistake(f"`{name}` should be one number, but it is {describe(value)}.", f"give no number for {name}")
        return number

    def call(self, name: str, *args: Any) -> Any:
        """Call one of the student's functions. An exception in it is a `Mistake`, shown at their own line."""
        function = self.function(name)
        with self.blame(lambda: f"{name}({', '.join(map(reprlib.repr, args))})"):
            return function(*args)

    @contextmanager
    def blame(self, attempt: str | Callable[[], str]) -> Iterator[None]:
        """Run the student's code, described by `attempt`: an exception inside is theirs and not the grader's."""
        try:
            yield
        except (Mistake, Doubt):
            raise
        except (Exception, SystemExit) as error:
            raise self.explain(error, attempt if isinstance(attempt, str) else attempt()) from None

    def explain(self, error: BaseException, attempt: str) -> Mistake:
        if isinstance(error, NotImplementedError):
            return Mistake(f"`{attempt}` reached `raise NotImplementedError()`: it is not written yet.", UNANSWERED)
        self.needs.errors.append(error)
        message = f"`{attempt}` stopped with {say(error)}{own_line(error, self.names)}"
        return Mistake(message, f"raise {type(error).__name__}")

    @contextmanager
    def replacing(self, **stand_ins: Any) -> Iterator[None]:
        """Swap some of the student's names for a while, to watch how the rest of their code uses them."""
        before = {name: self.names[name] for name in stand_ins if name in self.names}
        self.names.update(stand_ins)
        try:
            yield
        finally:
            for name in stand_ins:
                self.names.pop(name, None)
            self.names.update(before)

    def typed_in(self, name: str) -> bool:
        """Whether every value that the notebook gives `name` is written out, and none is computed."""
        writes, literal = 0, 0
        for statement in statements([cell for cell in self.cells if name in cell]):
            for node in ast.walk(statement):
                writes += isinstance(node, ast.Name) and node.id == name and isinstance(node.ctx, ast.Store)
                if isinstance(node, ast.Assign):
                    literal += any(_sets_literal(target, node.value, name) for target in node.targets)
                elif isinstance(node, ast.AnnAssign) and node.value:
                    literal += _sets_literal(node.target, node.value, name)
        return 0 < writes == literal


UNANSWERED = "leave it unanswered"


def _sets_literal(target: ast.expr, value: ast.expr, name: str) -> bool:
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return any(_sets_literal(*pair, name) for pair in zip(target.elts, value.elts, strict=False))
    return isinstance(target, ast.Name) and target.id == name and _is_literal(value)


def _is_literal(value: ast.expr) -> bool:
    """Constants, arithmetic on them, and wrappers such as `round(0.37671, 4)`."""
    if isinstance(value, ast.Call):
        wrapper = re.fullmatch(r"(\w+\.)?(float|round|float64|Fraction|Decimal)", ast.unparse(value.func))
        method = wrapper and wrapper[1] and wrapper[2] == "round" and len(value.args) < 2  # as in `share.round(2)`
        return bool(wrapper and not method) and all(map(_is_literal, value.args))
    return not any(isinstance(node, ast.Name) for node in ast.walk(value))


def as_number(value: Any) -> float | None:
    """The finite real number that a value stands for, or None."""
    if type(value) is int and abs(value) < 2**63:
        return float(value)
    try:
        for _ in range(4):  # NumPy opens no set, and would unpack a long range or nest of lists in full
            if isinstance(value, Sequence | Set | ValuesView) and not isinstance(value, str | bytes):
                (value,) = value
        item = np.asarray(value).item()
        if isinstance(item, str | bytes | bool):
            return None
        number = complex(item)
    except Exception:  # any object at all may arrive here, and its conversion is the student's code
        return None
    return number.real if math.isfinite(number.real) and abs(number.imag) < 1e-9 else None


def describe(value: Any) -> str:
    """A short account of any value, for a message."""
    if value is None:
        return "None"
    try:
        if isinstance(shape := getattr(value, "shape", None), tuple) and shape:
            return f"of type {type(value).__name__} with shape {shape}"
        return "a function" if callable(value) else f"the {type(value).__name__} {reprlib.repr(value):.200}"
    except Exception:  # its attributes and its text are the student's code
        return f"of type {type(value).__name__}"
