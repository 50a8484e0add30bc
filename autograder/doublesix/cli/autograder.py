"""What Gradescope's run_autograder starts. It prints results.json, and its log goes to standard error."""

import contextlib
import json
import sys
from pathlib import Path

from doublesix.gradescope.run import SETTINGS, grade
from doublesix.practice.gradescope import UploadHints

if __name__ == "__main__":
    root, add_hints = Path(sys.argv[1]).resolve(), None
    if allowed := json.loads((root / "source" / SETTINGS).read_bytes())["hints"]:
        metadata = root / "submission_metadata.json"  # a trial at home has none
        add_hints = UploadHints(allowed, json.loads(metadata.read_bytes()) if metadata.exists() else {}).add
    with contextlib.redirect_stdout(sys.stderr):
        results = grade(root, add_hints)
    print(json.dumps(results, indent=1, allow_nan=False))
