"""A wheel of the package that is running, made with no build tool and no network."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from doublesix.errors import Refusal

PACKAGE = Path(__file__).parent.parent


def build() -> tuple[str, bytes]:
    """Return its file name and content. The starter course stays behind, since its masters hold the solutions."""
    try:
        installed = metadata.distribution("doublesix")
    except metadata.PackageNotFoundError:
        raise Refusal(
            "doublesix is not installed, so it cannot be packed: run `pip install .` in its folder."
        ) from None
    paths = [path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("[!.]*")) if path.is_file()]
    files = {
        f"doublesix/{path.as_posix()}": (PACKAGE / path).read_bytes()
        for path in paths
        if path.parts[0] != "starter" and "__pycache__" not in path.parts
    }
    name = f"doublesix-{installed.version}"
    info = f"{name}.dist-info"
    files[f"{info}/METADATA"] = (installed.read_text("METADATA") or installed.read_text("PKG-INFO") or "").encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: doublesix\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return f"{name}-py3-none-any.whl", zipped(files)


def constraints() -> str:
    """The versions of the libraries installed here, so that marks there come from the same code."""
    versions, waiting = {}, ["doublesix"]
    for name in waiting:
        try:
            installed = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            continue
        versions[name] = installed.version
        for needed in map(Requirement, installed.requires or []):
            if needed.name not in waiting and (not needed.marker or needed.marker.evaluate({"extra": ""})):
                waiting.append(needed.name)
    return "".join(f"{name}=={version}\n" for name, version in sorted(versions.items()))


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same files always give the same bytes. One that starts with `#!` is executable."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the mode is ignored in a zip made on Windows
            entry.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
