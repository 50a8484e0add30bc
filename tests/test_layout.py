"""What keeps the package easy to find one's way in. `make lint` holds the direction of its imports."""

import re
from collections import Counter

from doublesix.running.launch import PACKAGE

MODULES = sorted(PACKAGE.rglob("*.py"))


def test_no_class_name_stands_twice():
    """Each suite has its own `Rules`, which is found by that name."""
    names = Counter(name for path in MODULES for name in re.findall(r"(?m)^class _?(\w+)", path.read_text("utf-8")))
    assert {name for name, count in names.items() if count > 1} == {"Rules"}


def test_no_folder_is_a_heap():
    folder, count = Counter(path.parent for path in MODULES).most_common(1)[0]
    assert count <= 15, folder
