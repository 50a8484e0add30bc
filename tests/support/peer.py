"""Running nbgrader's own commands, each in a fork of a process that has imported it and nothing of ours."""

import multiprocessing
import os
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

_context = multiprocessing.get_context("forkserver")
_context.set_forkserver_preload(["nbgrader.apps.nbgraderapp"])


def stock(folder, *arguments):
    environment = os.environ | {"PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]}
    with tempfile.TemporaryDirectory() as logs:
        streams = [Path(logs, "out"), Path(logs, "err")]
        process = _context.Process(target=_run, args=[folder, arguments, environment, streams])
        process.start()
        process.join()
        return subprocess.CompletedProcess(arguments, process.exitcode, *(s.read_text("utf-8") for s in streams))


def _run(folder, arguments, environment, streams):
    from nbgrader.apps.nbgraderapp import main

    for descriptor, path in enumerate(streams, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    os.chdir(folder)
    os.environ.update(environment)
    sys.argv = ["nbgrader", *arguments]
    main()
