"""A wheel of the package that is running, made with no build tool and no network."""

import base64
import hashlib
import io
import re
import tomllib
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path

PACKAGE = Path(__file__).parent.parent


def _project() -> tuple[str, str, list[str]]:
    """The version, the Python it needs and its dependencies. What pip recorded of a checkout may be out of date."""
    if (path := PACKAGE.parent.parent / "pyproject.toml").is_file():
        project = tomllib.loads(path.read_text(encoding="utf-8")).get("project", {})
        if project.get("name") == "doublesix":
            return project["version"], project["requires-python"], project["dependencies"]
    installed = metadata.distribution("doublesix")
    return installed.version, installed.metadata["Requires-Python"], installed.requires or []


def build() -> tuple[str, bytes]:
    """Return its file name and content. The starter course stays behind, since its masters hold the solutions."""
    version, python, needs = _project()
    paths = [path.relative_to(PACKAGE) for path in sorted(PACKAGE.rglob("[!.]*")) if path.is_file()]
    files = {
        f"doublesix/{path.as_posix()}": (PACKAGE / path).read_bytes()
        for path in paths
        if path.parts[0] != "starter" and "__pycache__" not in path.parts
    }
    name = f"doublesix-{version}"
    info = f"{name}.dist-info"
    head = f"Metadata-Version: 2.1\nName: doublesix\nVersion: {version}\nRequires-Python: {python}\n"
    files[f"{info}/METADATA"] = "".join([head, *(f"Requires-Dist: {need}\n" for need in needs)]).encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: doublesix\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return f"{name}-py3-none-any.whl", zipped(files)


def constraints() -> str:
    """The versions of our dependencies that are installed here, so that marks there come from the same code."""
    pins = []
    for need in _project()[2]:
        name = re.split(r"[^\w.-]", need)[0]
        with suppress(metadata.PackageNotFoundError):
            pins.append(f"{name}=={metadata.version(name)}\n")
    return "".join(pins)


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
