#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image. It installs into doublesix/, beside source/.
set -euo pipefail
umask 022

root="${AUTOGRADER_ROOT:-$(cd "$(dirname "$0")/.." && pwd)}"
source="$root/source"
home="$root/doublesix"
python="$home/venv/bin/python"
uv="$home/uv/bin/uv"
export UV_PYTHON_INSTALL_DIR="$home/python" UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 DEBIAN_FRONTEND=noninteractive

# The image's own Python is too old, and Gradescope's harness needs it left alone. uv brings the instructor's version.
python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --quiet --upgrade --target "$home/uv" uv
"$uv" venv --clear --python "$(cat "$source/python-version")" "$home/venv"

install=("$uv" pip install --python "$python" --requirement "$source/requirements.txt")
[ ! -f "$source/gradescope-requirements.txt" ] || install+=(--requirement "$source/gradescope-requirements.txt")
"${install[@]}" --constraint "$source/constraints.txt" || {
    echo "The instructor's versions of the libraries do not install here, so the newest that do are used."
    "${install[@]}"
}

libraries="$("$python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
cp -R "$source/doublesix" "$libraries"
"$python" -I -m compileall -q "$libraries/doublesix"
rm -rf "$home/checks"
[ ! -d "$source/checks" ] || cp -R "$source/checks" "$home/checks"

# A broken install fails now, not on a student. Each run would otherwise build matplotlib's font cache anew.
MPLCONFIGDIR="$home/matplotlib" "$python" -I -c 'import doublesix.cli.autograder, matplotlib.pyplot'
chmod -R a+rwX "$home/matplotlib"

"$python" -I -B -m doublesix.gradescope.secrecy "$home/checks"
echo "The autograder is ready, on $("$python" --version)."
