"""Hints on Gradescope. It keeps nothing between uploads but their results, so each carries its own try."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from doublesix.grading.assignment import Assignment
from doublesix.grading.results import Result
from doublesix.pages.html import render
from doublesix.practice.hints import Hints, NoHints, find_hints
from doublesix.practice.tries import Try, reply_to
from doublesix.running.runner import Runner

SLOW_SECONDS = 150
"""After a marking run as long as this, another could use up the 570 seconds and lose the mark."""


class UploadHints:
    """Made before the marking starts, from submission_metadata.json."""

    def __init__(self, allowed: int, metadata: dict[str, Any]) -> None:
        self.allowed, self.started = allowed, time.monotonic()
        results = [upload.get("results") or {} for upload in metadata.get("previous_submissions", [])]
        self.earlier = [Try(*kept) for one in results if (kept := (one.get("extra_data") or {}).get("practice"))]

    def add(
        self,
        page: dict[str, Any],
        result: Result,
        runner: Runner,
        assignment: Assignment,
        files: Sequence[Path],
        others: Sequence[Assignment],
    ) -> None:
        """They take the place of all that `page` shows at once, as they list the repairs too."""

        def run() -> Hints:
            if time.monotonic() - self.started > SLOW_SECONDS:
                raise NoHints("The notebook is too slow to be run again for hints.")
            return find_hints(runner, assignment, files, result)

        reply = reply_to(files, assignment, others, self.earlier, self.allowed, run)
        if reply.fault:
            print(f"No hints: {reply.fault}")
        if not result.problem:
            html = render("hints.html", reply=reply)
            page["output"] = "Your notebook was received and graded. Its marks are not shown yet."
            page["extra_data"]["practice"] = reply.to_keep
            page["tests"].insert(0, {"name": "Hints", "output": html, "output_format": "html", "visibility": "visible"})
