"""Reading the hidden line of a test cell."""

import pytest
from support.small import cell

from doublesix.errors import Refusal
from doublesix.notebooks.cells import CheckLine, check_line

CALL = '.check("sums.double", points=4)'


@pytest.mark.parametrize(
    "source",
    [
        f"import doublesix as _doublesix\n_doublesix{CALL}",
        f"import doublesix as _doublesix\n\ndef _tests():\n    _doublesix{CALL}\n_tests()",
        f'_tests = lambda: __import__("doublesix"){CALL}\n_tests()',
        f"%%time\nimport doublesix\ndoublesix{CALL}",
        f"%matplotlib inline\n!ls\nfiles = !ls\nif files:\n    %time abs(1)\nimport doublesix\ndoublesix{CALL}",
    ],
)
def test_a_check_is_read_in_any_spelling_and_among_magics(source):
    assert check_line(cell("test", "Autograder tests", source, 4)) == CheckLine("sums.double", 4)


@pytest.mark.parametrize("source", [f"_doublesix{CALL[:-1]}", "_doublesix.check(name, 4)", f"_doublesix{CALL};" * 2])
def test_a_check_that_cannot_be_read_is_refused(source):
    with pytest.raises(Refusal, match="test cell 'test' cannot be read"):
        check_line(cell("test", "Autograder tests", source, 4))
