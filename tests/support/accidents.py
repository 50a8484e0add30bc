"""Things that happen to notebooks. Each takes a notebook's JSON and a random generator, and loses none of the work."""

import copy
import json

import nbformat
from nbformat.v4.convert import downgrade_cell

STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


def tag(cell):
    return cell["metadata"].get("nbgrader", {})


def new_cell(source, kind="code"):
    return {"cell_type": kind, "metadata": {}, "source": source, "outputs": [], "execution_count": None}


def pick(nb, rng, role):
    """The position of a cell that no accident has touched yet: "code" or "written" (answers), "test" or "given"."""
    at = rng.choice([at for at, cell in enumerate(nb["cells"]) if cell.get("role") in role.split()])
    del nb["cells"][at]["role"]
    return at, nb["cells"][at]


def prepare(answered, released):
    nb = json.loads(json.dumps(answered))
    for cell, blank in zip(nb["cells"], released.cells, strict=True):
        answer = "code" if cell["cell_type"] == "code" else "written"
        given = "test" if tag(cell).get("points") and answer == "code" else "given"
        cell.update(role=answer if tag(cell).get("solution") else given, stub=blank.source)
    return nb


def copy_cell(nb, rng):
    at, cell = pick(nb, rng, "code written test given")
    nb["cells"].insert(rng.choice([at, rng.randrange(len(nb["cells"]) + 1)]), copy.deepcopy(cell))


def keep_a_copy_of_the_stub(nb, rng):
    at, cell = pick(nb, rng, "code written")
    nb["cells"].insert(at + rng.randrange(2), copy.deepcopy(cell) | {"source": cell["stub"]})


def split_cell(nb, rng):
    at, cell = pick(nb, rng, "code written test given")
    lines = cell["source"].split("\n")
    cut = rng.randrange(1, max(2, len(lines)))
    pieces = [copy.deepcopy(cell) | {"source": "\n".join(part).strip("\n")} for part in (lines[:cut], lines[cut:])]
    if rng.random() < 0.5:
        rng.choice(pieces).update(metadata={}, id=f"piece-of-{at}")
    nb["cells"][at : at + 1] = pieces


def merge_with_neighbour(nb, rng):
    at, cell = pick(nb, rng, "code written")
    other = at + rng.choice([-1, 1])
    if 0 <= other < len(nb["cells"]) and nb["cells"][other].get("role") in ("test", "given"):
        start = min(at, other)
        pair = nb["cells"][start : start + 2]
        source = "\n\n".join(each["source"] for each in pair)
        nb["cells"][start : start + 2] = [rng.choice(pair) | {"source": source, "role": None}]


def move_cell(nb, rng):
    at, cell = pick(nb, rng, "code written test given")
    nb["cells"].insert(rng.randrange(len(nb["cells"])), nb["cells"].pop(at))


def delete_locked_cell(nb, rng):
    at, cell = pick(nb, rng, "test given")
    del nb["cells"][at]


def retype_answer(nb, rng):
    at, cell = pick(nb, rng, "code written")
    nb["cells"][at] = new_cell(cell["source"], cell["cell_type"])


def change_type(nb, rng):
    at, cell = pick(nb, rng, "code written test given")
    cell["cell_type"] = rng.choice(sorted({"code", "markdown", "raw"} - {cell["cell_type"]}))


def answer_beside_stub(nb, rng):
    at, cell = pick(nb, rng, "code written")
    nb["cells"].insert(at + rng.randrange(2), new_cell(cell["source"], cell["cell_type"]))
    cell["source"] = cell["stub"]


def answer_in_test_cell(nb, rng):
    at, cell = pick(nb, rng, "code")
    if (test := nb["cells"][at + 1 : at + 2]) and test[0].get("role") == "test":
        test[0].update(source=cell["source"] + rng.choice(["", "\n\n" + test[0]["source"]]), role=None)
        cell["source"] = cell["stub"]


def leave_the_raise(nb, rng):
    at, cell = pick(nb, rng, "code")
    cell["source"] = f"{STUB}\n{cell['source']}"


def edit_test(nb, rng):
    at, cell = pick(nb, rng, "test")
    cell["source"] = rng.choice(["pass", "", cell["source"].replace("assert ", "assert True or ")])
    tag(cell).update(points=1000)


def failing_scratch(nb, rng):
    source = rng.choice(["1 / 0", "print(no_such_name)", "this is not python", ""])
    places = [at for at, cell in enumerate(nb["cells"]) if cell.get("role")]
    nb["cells"].insert(rng.choice(places), new_cell(source))


def other_kernel(nb, rng):
    nb["metadata"] = {"kernelspec": {"name": "conda-base-py", "display_name": "base", "language": "python"}}


def lose_some_metadata(nb, rng):
    for cell in nb["cells"]:
        if rng.random() < 0.5:
            cell["metadata"] = {}


def lose_metadata(nb, rng):
    for cell in nb["cells"]:
        cell["metadata"] = {}


def lose_ids(nb, rng):
    nb["nbformat_minor"] = 2
    for cell in nb["cells"]:
        cell.pop("id", None)


def lose_metadata_and_ids(nb, rng):
    lose_metadata(nb, rng)
    lose_ids(nb, rng)


def garble(nb, rng):
    for cell in nb["cells"]:
        cell["source"] = cell["source"].encode().decode("latin-1")


TO_CELLS = [
    copy_cell, keep_a_copy_of_the_stub, split_cell, merge_with_neighbour, move_cell, delete_locked_cell, retype_answer,
    change_type, answer_beside_stub, answer_in_test_cell, leave_the_raise, edit_test, failing_scratch,
]  # fmt: skip
TO_NOTEBOOK = [other_kernel, lose_some_metadata, lose_metadata, lose_ids, lose_metadata_and_ids, garble]


def as_version_3(nb):
    cells = [downgrade_cell(nbformat.from_dict({"outputs": []} | cell)) for cell in nb["cells"]]
    return {"metadata": {}, "nbformat": 3, "nbformat_minor": 0, "worksheets": [{"cells": cells}]}


def save(nb, path, encoding="utf-8"):
    for cell in nb.get("cells", []):
        cell.pop("role", None), cell.pop("stub", None)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(nb, ensure_ascii=False, indent=1), encoding=encoding, errors="backslashreplace")
    return path


def at_random(nb, rng, folder, name):
    """Apply three accidents to cells and up to two to the notebook, and save it oddly. Returns the file and a log."""
    happened = [*rng.sample(TO_CELLS, 3), *rng.sample(TO_NOTEBOOK, rng.randrange(3))]
    for accident in happened:
        try:
            accident(nb, rng)
        except IndexError:  # no such cell is left
            continue
    file = rng.choice([f"{name}.ipynb", f"{name} (1).ipynb", "homework.txt", f"week 3/{name}.json"])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16"])
    path = save(as_version_3(nb) if rng.random() < 0.1 else nb, folder / file, encoding)
    return path, [accident.__name__ for accident in happened]
