"""Notebooks in other languages, run by nbgrader's own executor: with its limits, and without our sandbox."""

import os
import threading

import nbformat
from jupyter_client.kernelspec import NoSuchKernel
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbgrader.preprocessors import Execute

from doublesix.running import wire
from doublesix.running.jobs import STOPPED
from doublesix.running.supervisor import outputs, processes

_UNFINISHED = "This cell did not run to its end, because the kernel died or stopped answering."


def execute(request: wire.Message) -> wire.Message:
    notebook = nbformat.from_dict(request["notebook"])
    waiting = {index for index, cell in enumerate(notebook.cells) if cell.cell_type == "code" and cell.source.strip()}
    for index in waiting:
        notebook.cells[index].update(outputs=[], execution_count=None)
    executor = Execute(**{key: value for key, value in request["options"].items() if key in Execute.class_traits()})
    record = executor.on_cell_executed

    def executed(**told: object) -> None:
        record(**told)
        waiting.discard(told["cell_index"])  # type: ignore[arg-type]

    executor.on_cell_executed = executed
    try:
        executor.preprocess(notebook, {"metadata": {"path": request["folder"]}})
    except NoSuchKernel as missing:
        return {"fault": f"The Jupyter kernel {missing.name!r} is not installed. Install it and grade again"}
    except (DeadKernelError, CellTimeoutError, CellExecutionError):
        told = {"ename": STOPPED, "evalue": _UNFINISHED, "traceback": []}
        for index in waiting:
            notebook.cells[index].outputs = [outputs.error(told)]
    return {"notebook": notebook}


def main() -> None:
    requests, replies = wire.take_standard_streams()
    inbox = wire.receive(requests)
    request = next(inbox)

    def end_with_the_grader() -> None:
        next(inbox, None)
        processes.end_descendants()
        os._exit(0)

    processes.adopt_orphans()
    threading.Thread(target=end_with_the_grader).start()
    os.environ["NBGRADER_EXECUTION"] = "autograde"
    try:
        reply = execute(request)
    except Exception as error:
        reply = {"fault": f"nbgrader's executor failed ({type(error).__name__}: {error})"}
    wire.send(replies, reply)
