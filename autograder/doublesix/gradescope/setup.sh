#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image. It installs into doublesix/, beside source/.
set -euo pipefail
umask 022

root="${AUTOGRADER_ROOT:-$(cd "$(dirname "$0")/.." && pwd)}"
source="$root/source"
home="$root/doublesix"
python="$home/venv/bin/python"
version="$(cat "$source/python-version")"
export DEBIAN_FRONTEND=noninteractive PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_NO_CACHE_DIR=1

use_installed_python() {
    for candidate in "python$version" python3 python3.14 python3.13 python3.12 python3.11; do
        "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null &&
            "$candidate" -m venv --clear "$home/venv" && return 0
    done
    return 1
}

download_python() {
    python3 -m pip --version >/dev/null 2>&1 || { apt-get update && apt-get install -y python3-pip; } || return 1
    python3 -m pip install --upgrade --target "$home/uv" uv &&
        UV_PYTHON_INSTALL_DIR="$home/python" "$home/uv/bin/uv" venv --clear --seed --python "$version" "$home/venv"
}

# The last resort, since Ubuntu 22.04's python3.11 is a release candidate.
install_python() {
    apt-get update && { apt-get install -y python3.11-venv || apt-get install -y python3-venv; } && use_installed_python
}

mkdir -p "$home"
[ -x "$python" ] || use_installed_python || download_python || install_python || {
    echo "No Python 3.11 or later could be installed. Choose a base image that has one in the autograder's settings." >&2
    exit 1
}

wanted=("$source"/doublesix-*.whl)
[ ! -f "$source/requirements.txt" ] || wanted+=(--requirement "$source/requirements.txt")
"$python" -m pip install --quiet --force-reinstall --no-deps "${wanted[0]}"
"$python" -m pip install --quiet --constraint "$source/constraints.txt" "${wanted[@]}" || {
    echo "The instructor's versions of the libraries do not install here, so the newest that do are used."
    "$python" -m pip install --quiet "${wanted[@]}"
}

rm -rf "$home/checks"
[ ! -d "$source/checks" ] || cp -R "$source/checks" "$home/checks"

# A broken install fails now, not on a student. Each run would otherwise build matplotlib's font cache anew.
MPLCONFIGDIR="$home/matplotlib" "$python" -I -c 'import doublesix.gradescope.run, matplotlib.pyplot'
chmod -R a+rwX "$home/matplotlib"

# Of the checks' code, a notebook's user may read only what the probes import.
"$python" -I - "$home/checks" <<'PYTHON'
import contextlib, pathlib, sys
from doublesix import suites

found = suites.everything(pathlib.Path(sys.argv[1]))
for suite in found:
    for name in "rules", "probes":
        with contextlib.suppress(Exception):
            suite.module(name)
loaded = [vars(module) for module in sys.modules.values() if hasattr(module, "__dict__")]
public = {module.get(key) for module in loaded for key in ("__file__", "__cached__")}
for path in (path for folder in {suites.BUILT_IN, *(s.folder for s in found)} for path in folder.rglob("*.py*")):
    if str(path) not in public and path.stem != "probes" and not path.name.startswith("__init__"):
        path.chmod(0o600)
PYTHON
echo "The autograder is ready, on $("$python" --version)."
