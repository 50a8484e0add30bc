"""A notebook from a release that had its tests in another place."""

import tarfile

import nbformat
from support.harness import ROOT, built

from doublesix.notebooks.cells import cell_id
from doublesix.repair import repair


def test_tests_stay_below_the_answers_that_they_were_released_below(tmp_path):
    with tarfile.open(ROOT / "tests/frozen/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    path = tmp_path / "submitted/made-up-right/demere/demere.ipynb"
    repaired = repair([path], built("demere").templates)
    assert [*map(cell_id, repaired.notebooks["demere"].cells)] == [*map(cell_id, nbformat.read(path, 4).cells)]
    assert repaired.notes == []
