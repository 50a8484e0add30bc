"""Damaged notebooks: what is rebuilt, and that no accident costs a point."""

import contextlib
import copy
import functools
import gc
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import nbgrader
import pytest
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.utils import determine_grade
from support import accidents, harness
from support.accidents import new_cell, save, tag

from doublesix.errors import Problem
from doublesix.grading.assignment import Assignment
from doublesix.grading.submission import mark
from doublesix.notebooks import templates, worked
from doublesix.repair import code, identify, reading, repair
from doublesix.repair.answers import FOR_MARKER

QUICKSTART = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide" / "source" / "ps1"


@functools.cache
def template(name):
    if name in harness.ASSIGNMENTS:
        return harness.built(name).templates[name]
    return templates.from_masters(QUICKSTART, QUICKSTART.parent.parent)[name]


def work(name):
    return accidents.prepare(worked.answered(template(name)), template(name).released)


def lines(text):
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def assert_whole(notebook, name):
    """The master's cells are there in order, and each answer's lines run, in order, before the next test does."""
    nbformat.validate(notebook)
    MetadataValidator().validate_nb(notebook)
    graded = [cell for cell in template(name).graded.cells if tag(cell)]
    for cell, master in zip(filter(tag, notebook.cells), graded, strict=True):
        ours = {"doublesix": {"stand_in": True}} if cell.source == FOR_MARKER else {}
        assert (cell.cell_type, cell.metadata) == (master.cell_type, {**master.metadata, **ours})
    answers = {tag(cell).get("grade_id"): cell.source for cell in worked.answered(template(name)).cells}
    ran, owed, masters = [], [], iter(graded)
    for cell in notebook.cells:
        key, master = tag(cell).get("grade_id"), next(masters) if tag(cell) else None
        if master and not tag(cell)["solution"]:
            assert cell.source == master.source
            while owed and cell.cell_type == "code":
                rest = iter(ran)
                assert all(line in rest for line in lines(answers[owed[-1]])), f"{owed[-1]} is not whole"
                owed.pop()
        elif cell.cell_type == "code":
            assert "NotImplementedError" not in cell.source, f"a stub is left in {key}"
            ran += lines(cell.source)
            owed += [key] if key else []
        elif key:
            assert determine_grade(cell)[0] is None, f"{key} passes for no response"
            assert set(lines(answers[key])) <= {line for each in notebook.cells for line in lines(each.source)}


@pytest.fixture
def mend(tmp_path):
    def run(nb, name="problem1", **options):
        repaired = repair([save(nb, tmp_path / f"{name}.ipynb", **options)], {name: template(name)})
        return repaired.notebooks[name], repaired.notes

    return run


def at(nb, key):
    return next(index for index, cell in enumerate(nb["cells"]) if tag(cell).get("grade_id") == key)


def cell_of(nb, key):
    return nb["cells"][at(nb, key)]


def marks(path, name, scratch):
    scratch.mkdir()
    result = mark(harness.runner(), Assignment(name, {name: template(name)}), "made-up", [path], scratch).result
    return harness.lost(result), result


@pytest.mark.parametrize("name", ["problem1", "problem2", *harness.ASSIGNMENTS])
def test_undamaged_work_needs_no_repair(name, mend):
    nb = work(name)
    notebook, notes = mend(nb, name)
    assert_whole(notebook, name)
    assert notes == []

    for index in range(len(nb["cells"]), -1, -1):
        scratch = [new_cell("1 / 0"), new_cell(""), new_cell("A note to self.", "markdown"), new_cell("n = 3")]
        nb["cells"].insert(index, scratch[index % 4])
    notebook, notes = mend(nb, name)
    assert len(notebook.cells) == len(nb["cells"])
    assert notes == []

    blank, notes = mend(json.loads(json.dumps(template(name).released)), name)
    assert [cell.source for cell in blank.cells] == [cell.source for cell in template(name).graded.cells]
    assert notes == []


@pytest.mark.parametrize("name", ["problem1", *harness.ASSIGNMENTS])
def test_a_master_is_graded_as_it_is(name):
    path = (QUICKSTART if name == "problem1" else harness.ROOT / "source" / name) / f"{name}.ipynb"
    repaired = repair([path], {name: template(name)})
    assert len(repaired.notebooks[name].cells) == len(template(name).graded.cells)
    assert repaired.notes == []


@pytest.mark.parametrize("name", ["problem1", "problem2", *harness.ASSIGNMENTS])
def test_random_damage_loses_no_work(name, tmp_path):
    for seed in range(40):
        path, happened = accidents.at_random(work(name), random.Random(seed), tmp_path, name)
        before = path.read_bytes()
        try:
            assert_whole(repair([path], {name: template(name)}).notebooks[name], name)
        except AssertionError as error:
            raise AssertionError(f"seed {seed}: {happened}") from error
        assert path.read_bytes() == before


@pytest.mark.parametrize("name", harness.ASSIGNMENTS)
def test_every_accident_at_once_costs_no_point(name, tmp_path):
    nb, rng = work(name), random.Random(1)
    for accident in [*rng.sample(accidents.TO_CELLS, len(accidents.TO_CELLS)), accidents.lose_metadata_and_ids]:
        with contextlib.suppress(IndexError):
            accident(nb, rng)
    lost, result = marks(save(nb, tmp_path / f"{name} (1).txt", "utf-16"), name, tmp_path / "scratch")
    assert not lost
    assert len(result.repairs) > 3


@pytest.mark.parametrize("accident", accidents.TO_CELLS + accidents.TO_NOTEBOOK, ids=lambda each: each.__name__)
def test_no_accident_costs_or_earns_a_point(accident, tmp_path):
    nb = work("problem1")
    cell_of(nb, "sum_of_squares")["source"] = "def sum_of_squares(n):\n    total = sum(squares(n))\n    return 0"
    accident(nb, random.Random(3))
    lost, result = marks(save(nb, tmp_path / "problem1.ipynb"), "problem1", tmp_path / "scratch")
    assert [check.id for check in result.checks if check.status == "failed"] == ["correct_sum_of_squares"]


SQUARES = "def squares(n):\n    if n < 1:\n        raise ValueError\n    return [{} for i in range(1, n + 1)]"


def helper_below_the_tests(nb):
    cell_of(nb, "squares")["source"] = SQUARES.format("square(i)")
    nb["cells"] += [new_cell("import operator"), new_cell("def square(i):\n    return operator.mul(i, i)")]


def helper_above_its_import(nb):
    cell_of(nb, "squares")["source"] = "import operator\n" + SQUARES.format("times(i, i)")
    nb["cells"].insert(0, new_cell("times = operator.mul"))


def helper_turned_into_markdown(nb):
    cell_of(nb, "squares")["source"] = SQUARES.format("square(i)")
    nb["cells"].insert(0, new_cell("```python\ndef square(i):\n    return i * i\n```", "markdown"))


def helper_in_an_answer_moved_up(nb):
    cell_of(nb, "squares")["source"] = SQUARES.format("square(i)")
    later = nb["cells"].pop(at(nb, "sum_of_squares"))
    nb["cells"].insert(0, later | {"source": "def square(i):\n    return i * i\n" + later["source"]})


def import_in_a_later_answer(nb):
    cell_of(nb, "squares")["source"] = SQUARES.format("square(i)")
    cell_of(nb, "sum_of_squares")["source"] += "\nfrom operator import mul\ndef square(i):\n    return mul(i, i)"


def import_below_its_use(nb):
    cell_of(nb, "squares")["source"] = "times = operator.mul\nimport operator\n" + SQUARES.format("times(i, i)")


def import_in_a_test_cell(nb):
    cell_of(nb, "squares")["source"] = SQUARES.format("mul(i, i)")
    test = cell_of(nb, "correct_squares")
    test["source"] = test["source"].replace("\n", "\nfrom operator import mul\n", 1)


def both_answers_in_the_first_cell(nb):
    first, second = cell_of(nb, "squares"), cell_of(nb, "sum_of_squares")
    first["source"], second["source"] = first["source"] + "\n" + second["source"], second["stub"]


def both_answers_in_the_second_cell(nb):
    first, second = cell_of(nb, "squares"), cell_of(nb, "sum_of_squares")
    first["source"], second["source"] = first["stub"], first["source"] + "\n" + second["source"]


def a_draft_above_the_answer(nb):
    nb["cells"].insert(at(nb, "squares"), cell_of(nb, "squares") | {"source": SQUARES.format("i")})


def the_answer_above_an_abandoned_stub(nb):
    cell = cell_of(nb, "squares")
    nb["cells"].insert(at(nb, "squares"), new_cell(cell["source"]))
    cell["source"] = cell["stub"].replace("raise NotImplementedError()", "pass\n    # see above")


def a_copied_cell_used_for_the_next_answer(nb):
    index = at(nb, "sum_of_squares")
    nb["cells"][index] = cell_of(nb, "squares") | {"source": nb["cells"][index]["source"]}


def the_raise_left_inside_the_function(nb):
    cell = cell_of(nb, "squares")
    cell["source"] = cell["stub"] + SQUARES.format("i * i").removeprefix("def squares(n):")


def only_the_answers_in_a_new_notebook(nb):
    nb["cells"] = [new_cell(cell_of(nb, "squares")["source"] + "\n" + cell_of(nb, "sum_of_squares")["source"])]


@pytest.mark.parametrize(
    "mishap",
    [
        helper_below_the_tests, helper_above_its_import, helper_turned_into_markdown, helper_in_an_answer_moved_up,
        import_in_a_later_answer, import_below_its_use,
        import_in_a_test_cell, both_answers_in_the_first_cell, both_answers_in_the_second_cell,
        a_draft_above_the_answer, a_copied_cell_used_for_the_next_answer, the_raise_left_inside_the_function,
        only_the_answers_in_a_new_notebook, the_answer_above_an_abandoned_stub,
    ],
)  # fmt: skip
def test_code_runs_in_the_order_it_needs(mishap, tmp_path):
    nb = work("problem1")
    mishap(nb)
    lost, result = marks(save(nb, tmp_path / "problem1.ipynb"), "problem1", tmp_path / "scratch")
    assert not lost
    assert result.repairs


def test_a_figure_split_over_cells_is_drawn_in_one(mend):
    nb = work("miniopoly")
    cell_of(nb, "histogram")["source"] = "plt.hist(final_cash)"
    nb["cells"].insert(at(nb, "histogram") + 1, new_cell("plt.xlabel('Cash')"))
    assert cell_of(mend(nb, "miniopoly")[0], "histogram").source == "plt.hist(final_cash)\nplt.xlabel('Cash')"


def test_a_plot_below_its_test_is_moved_up(mend):
    nb = work("miniopoly")
    cell_of(nb, "histogram")["source"] = cell_of(nb, "histogram")["stub"]
    nb["cells"].insert(at(nb, "histogram_test") + 1, new_cell("plt.hist(final_cash)"))
    notebook, notes = mend(nb, "miniopoly")
    assert notebook.cells[at(notebook, "histogram_test") - 1].source == "plt.hist(final_cash)"
    assert len(notebook.cells) == len(template("miniopoly").graded.cells)


def test_an_unanswered_function_keeps_its_raise(mend):
    nb = work("problem1")
    cell = cell_of(nb, "squares")
    cell["source"] = "import math\n" + cell["stub"]
    notebook, notes = mend(nb)
    assert cell_of(notebook, "squares").source == cell["source"]
    assert notes == []


@pytest.mark.parametrize("where", ["above", "below", "as a comment", "in the prompt"])
def test_a_written_answer_beside_its_stub_reaches_the_marker(where, mend):
    nb, key, text = work("problem1"), "sum_of_squares_equation", "It is the sum of i squared, from 1 to n."
    index = at(nb, key)
    nb["cells"][index]["source"] = "YOUR ANSWER HERE"
    if where == "in the prompt":
        nb["cells"][index - 1]["source"] += f"\n\n{text}"
    else:
        added = new_cell(f"# {text}") if where == "as a comment" else new_cell(text, "markdown")
        nb["cells"].insert(index + (where != "above"), added)
    notebook, notes = mend(nb)
    assert text in cell_of(notebook, key).source
    assert key in notes[-1]


def test_a_written_answer_that_may_be_elsewhere_is_not_a_silent_zero(mend):
    nb, key = work("problem1"), "sum_of_squares_equation"
    cell_of(nb, key)["source"] = "YOUR ANSWER HERE"
    assert determine_grade(cell_of(mend(nb)[0], key))[0] == 0
    nb["cells"].append(new_cell("My answers: " + "words and more words. " * 5, "markdown"))
    assert determine_grade(cell_of(mend(nb)[0], key))[0] is None


def test_a_pasted_picture_is_not_cell_text(mend):
    nb = work("miniopoly")
    answer = f"See ![my sketch](data:image/png;base64,{'AB+/' * reading.MAX_CHARACTERS}) for the margin."
    cell_of(nb, "trust")["source"] = answer
    notebook, notes = mend(nb, "miniopoly")
    assert cell_of(notebook, "trust")["source"] == answer and not notes


def test_an_earlier_release_gets_the_current_cells(tmp_path):
    master = templates.read_notebook(harness.ROOT / "source" / "demere" / "demere.ipynb")
    for cell in master.cells:
        if not tag(cell)["solution"]:
            cell.source += "\n\nold_wording = True"
        tag(cell).update({"points": 1} if "points" in tag(cell) else {})
    earlier = templates.build("demere", master, harness.ROOT / "source" / "demere", harness.ROOT).released
    repaired = repair(
        [save(json.loads(json.dumps(earlier)), tmp_path / "demere.ipynb")], {"demere": template("demere")}
    )
    assert repaired.notebooks["demere"].cells == template("demere").graded.cells
    assert repaired.notes == []


def test_the_masters_data_beats_an_edit_of_it(mend):
    nb = work("monopoly")
    given = next(c for c in nb["cells"] if c["role"] == "given" and c["cell_type"] == "code" and "550" in c["source"])
    given["source"] = given["source"].replace("550", "551") + "\nimport itertools"
    code = "\n".join(cell.source for cell in mend(nb, "monopoly")[0].cells)
    assert "551" not in code
    assert "import itertools" in code


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_other_encodings(encoding, tmp_path):
    nb = work("demere")
    cell_of(nb, "introduction")["source"] = "On de Méré."
    path = tmp_path / "demere.ipynb"
    path.write_bytes(json.dumps(nb, ensure_ascii=False).encode(encoding, "replace"))
    repaired = repair([path], {"demere": template("demere")})
    assert cell_of(repaired.notebooks["demere"], "introduction").source == "On de Méré."
    assert repaired.notes


@pytest.mark.parametrize("encoding", ["mac_roman", "gbk", "cp1251"])
def test_another_code_page_garbles_only_symbols(encoding, tmp_path):
    nb, path = work("demere"), tmp_path / "demere.ipynb"
    path.write_bytes(json.dumps(nb, ensure_ascii=False).encode(encoding, "replace"))
    notebook = repair([path], {"demere": template("demere")}).notebooks["demere"]
    for cell in nb["cells"]:
        if cell["role"] == "code":
            found = cell_of(notebook, tag(cell)["grade_id"]).source
            assert found.encode("ascii", "ignore").replace(b"?", b"") == cell["source"].encode("ascii", "ignore")


def test_format_3_is_converted_with_its_saved_run(tmp_path):
    ran = {"cell_type": "code", "input": ["x = 1\n", "y = 2"], "prompt_number": 1, "outputs": []}
    cells = [{"cell_type": "heading", "level": 2, "source": ["Dice"]}, ran]
    handed = reading.read(save({"nbformat": 3, "worksheets": [{"cells": cells}]}, tmp_path / "old.ipynb"))
    found = [(cell.kind, cell.source, cell.id) for cell in handed.cells]
    assert found == [("markdown", "## Dice", ""), ("code", "x = 1\ny = 2", "")]
    assert handed.saved_run.ran("y = 2")


@pytest.mark.parametrize("magic", ["%%time", "%matplotlib inline", "!echo it's", "files = !ls", "t = %timeit -o f()"])
def test_code_is_read_past_a_magic_on_the_cells_own_lines(magic):
    source = f"\n{magic}\nfor n in sizes:\n    %time f(n)\nrest = (n\n    %size)"
    assert [node.lineno for node in code.parse(source).body] == [2, 3, 5]
    assert code.names(source).reads == {"sizes", "size"}


@pytest.mark.parametrize("text", ["![my sketch](attachment:a.png)", "Fair?", "It is 49%!", "/ / 5%", 'x =%"""'])
def test_text_that_looks_like_a_magic_is_not_code(text):
    assert not code.acts(text)


@pytest.mark.parametrize(
    ("saved", "read"), [("Ï€ â‰ˆ 3", "π ≈ 3"), ("Ã\x8fâ‚¬", "π"), ("âge", "âge"), ("√π", "√π"), ("2×½", "2×½")]
)
def test_garbled_symbols_are_restored_and_others_left(saved, read, mend):
    nb = work("problem2")
    cell_of(nb, "part-a")["source"] = saved
    assert cell_of(mend(nb, "problem2")[0], "part-a").source == read


def test_junk_anywhere_in_the_json_is_repaired_or_named(mend):
    rng, junk = random.Random(0), [None, 3, -1e999, "x", "\ud800", [], [None], {}, {"grade_id": []}, {"a": {"b": 1}}]
    for _ in range(150):
        nb = work("problem1")
        cell = rng.choice(nb["cells"])
        place = rng.choice([nb, cell, cell, cell["metadata"], tag(cell), nb["metadata"]])
        place[rng.choice([*sorted(place.keys() - {"cells"}), "attachments"])] = rng.choice(junk)
        nbformat.validate(mend(nb, encoding="utf-8")[0])


def problem_with(tmp_path, files, name="demere"):
    for file, data in files.items():
        (tmp_path / file).write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    others = {other: {other: template(other)} for other in harness.ASSIGNMENTS if other != name}
    with pytest.raises(Problem) as caught:
        repair([tmp_path / file for file in files], {name: template(name)}, others)
    return str(caught.value)


@pytest.mark.parametrize(
    ("file", "data", "cause"),
    [
        ("demere.ipynb", b"", "is empty"),
        ("demere.ipynb", b"%PDF-1.7 ...", "is a PDF"),
        ("work.html", b"<!DOCTYPE html><html>", "is a web page"),
        ("demere.py", b"def main(): pass", "is a Python script"),
        ("demere.ipynb", b'{"cells": []}', "no cells"),
        ("demere.ipynb", b'{"worksheets": [{"cells": [3]}]}', "older notebook format"),
        ("demere.ipynb", b'{"cells": [\n<<<<<<< HEAD\n{}, {}]}', "at line 2"),
        ("demere.ipynb", b'{"cells": ' + b"[" * 100_000, "nested too deeply"),
        ("demere.ipynb", {"cells": [{}] * (reading.MAX_CELLS + 1)}, "limit"),
        ("demere.ipynb", {"cells": [new_cell("x" * (reading.MAX_CHARACTERS + 1))]}, "limit"),
        ("demere.ipynb", {"cells": [new_cell("print('hello')")]}, "next to none"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_graded_is_named(file, data, cause, tmp_path):
    message = problem_with(tmp_path, {file: data, "rolls.csv": b"Round,Roll"})
    assert message.startswith(str(tmp_path / file))
    assert cause in message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_cut_anywhere_is_cut_short(encoding, tmp_path):
    whole = json.dumps(work("demere"), ensure_ascii=False, indent=1).encode(encoding)
    for length in [*random.Random(0).sample(range(4, len(whole)), 30), whole.index("é".encode()) + 1]:
        assert "cut short" in problem_with(tmp_path, {"demere.ipynb": whole[:length]})


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "demere.ipynb").open("wb") as file:
        file.write(b'{"cells": [')
        file.truncate(reading.MAX_MEGABYTES * 10**6 + 1)
    with pytest.raises(Problem, match="over the limit"):
        repair([tmp_path / "demere.ipynb"], {"demere": template("demere")})


def test_work_that_cannot_be_chosen_is_a_problem(tmp_path):
    other = work("demere")
    cell_of(other, "main")["source"] += "\nprint('done')"
    assert "different versions" in problem_with(tmp_path, {"demere.ipynb": work("demere"), "demere (1).ipynb": other})
    assert "another assignment, monopoly" in problem_with(tmp_path, {"demere.ipynb": work("monopoly")})
    cut = json.dumps(other).encode()[:-99]
    assert "cut short" in problem_with(tmp_path, {"demere.ipynb": template("demere").released, "mine.ipynb": cut})
    assert "no notebook" in problem_with(tmp_path, {})


def test_the_work_is_found_among_copies_and_litter(tmp_path):
    partial = work("demere")
    cell_of(partial, "main")["source"] = cell_of(partial, "main")["stub"]
    save(partial, tmp_path / "demere.ipynb")
    save(work("demere"), tmp_path / "final" / "demere (1).ipynb")
    save(work("monopoly"), tmp_path / "monopoly.ipynb")
    cell_of(partial, "main")["source"] = "an old attempt"
    save(copy.deepcopy(partial), tmp_path / ".ipynb_checkpoints" / "demere-checkpoint.ipynb")
    for litter in ["demere.html", "._demere.ipynb", "data.json", ".DS_Store"]:
        (tmp_path / litter).write_text("<html>" if "html" in litter else "{}", encoding="utf-8")
    repaired = repair([path for path in tmp_path.rglob("*") if path.is_file()], {"demere": template("demere")})
    assert repaired.sources == {"demere": tmp_path / "final" / "demere (1).ipynb"}
    assert "monopoly.ipynb was left out" in repaired.notes[-1]


def test_several_notebooks_are_told_apart_by_content(tmp_path):
    both = {name: template(name) for name in ("problem1", "problem2")}
    first, second = save(work("problem1"), tmp_path / "problem2.ipynb"), save(work("problem2"), tmp_path / "a.ipynb")
    assert repair([first, second], both).sources == {"problem1": first, "problem2": second}
    alone = repair([second], both)
    assert list(alone.notebooks) == ["problem2"]
    assert alone.notes[-1] == "problem1.ipynb was not handed in."


@pytest.mark.parametrize("name", harness.ASSIGNMENTS)
def test_a_loose_file_is_identified(name, tmp_path):
    course = {each: {each: template(each)} for each in harness.ASSIGNMENTS}
    answers = [new_cell(cell["source"]) for cell in work(name)["cells"] if cell["role"] == "code"]
    assert identify(save({"cells": answers}, tmp_path / "monopoly.ipynb"), course) == name
    with pytest.raises(Problem, match="not a notebook of"):
        identify(QUICKSTART / "problem1.ipynb", course)


def test_cells_can_be_parsed_in_several_threads_at_once():
    def parse(number, depth):
        return parse(number, depth - 1) if depth else code.parse("x = [f(g(h(1)))]\n" * (50 + number))

    gc.callbacks.append(lambda *_: time.sleep(1e-5))  # lets another thread in, as any finalizer may
    try:
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(parse, range(40), range(40)))
    finally:
        gc.callbacks.pop()
