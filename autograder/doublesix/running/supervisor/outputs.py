"""From a kernel's messages, which may be anything at all, to outputs that are valid nbformat and of bounded size."""

import json
import re
from typing import Any

from doublesix.running.jobs import STOPPED
from doublesix.running.wire import Message

Output = dict[str, Any]

_JSON_TYPE = re.compile(r"application/(.*\+)?json")
_MOST_OUTPUTS = 500
_DEEPEST = 40
_RICH_SHARE = 50
_CELLS_WORTH = 8
"""A whole notebook keeps as much rich output as this many cells may."""


class Outputs:
    """One cell's outputs. Trimming never changes which output nbgrader takes its score from."""

    def __init__(self, count: int, output_kb: int, earlier: list["Outputs"]) -> None:
        self.count, self.earlier = count, earlier
        self.text_limit = output_kb * 1000
        rich = self.text_limit * _RICH_SHARE
        self.rich_limit = min(rich, rich * _CELLS_WORTH - sum(cell.rich_used for cell in earlier))
        self._clear()

    def _clear(self) -> None:
        self.kept: list[Output] = []
        self.displays: list[tuple[Any, Output, int]] = []
        self.seen: set[str] = set()
        self.text_used = self.rich_used = 0
        self.trimmed = self.clear_next = False
        self.tail = ""

    def take(self, message: Message) -> None:
        """A message that is malformed is ignored."""
        match message:
            case {"kind": "clear", "wait": True}:
                self.clear_next = True
            case {"kind": "clear"}:
                self._clear()
            case {"kind": "stream", "name": "stdout" | "stderr" as name, "text": str(text)} if text:
                self._stream(name, _text(text))
            case {"kind": "error"}:
                self._add(error(message))
            case {"kind": "update", "id": str(name), "data": dict(), "metadata": dict()}:
                self._update(name, _bundle(message))
            case {"kind": "display", "data": dict(), "metadata": dict()}:
                output, name = {"output_type": "display_data", **_bundle(message)}, message.get("id")
                if size := self._add(output):
                    self.displays.append((name, output, size))
            case {"kind": "result" | "score" as kind, "data": dict(), "metadata": dict()}:
                if kind == "score":
                    self._demote_results()
                output = {"output_type": "execute_result", "execution_count": self.count, **_bundle(message)}
                output["data"]["text/plain"] = output["data"].get("text/plain") or " "
                self._add(output)

    def finish(self, failure: Output | None, test: bool) -> list[Output]:
        """The cell's outputs, given the error that ended it, if one did."""
        if self.trimmed:
            note = "\n[There was too much output, so some is left out here. That costs no marks.]\n"
            self.kept.append({"output_type": "stream", "name": "stdout", "text": note + self.tail})
        if failure is None:
            return self.kept
        if test:
            self._demote_results()
        for at in [at for at, output in enumerate(self.kept) if "ename" in output][-1:]:
            if self.kept[at]["ename"] in (failure["ename"], STOPPED, "SystemExit", "NoInput"):
                del self.kept[at]  # the shell's own account of this same error
        return [*self.kept, failure]

    def _stream(self, name: str, text: str) -> None:
        if self.clear_next:
            self._clear()
        room = max(self.text_limit - self.text_used, 0) if len(self.kept) < _MOST_OUTPUTS else 0
        if name not in self.seen:
            room = max(room, 200)
        self.seen.add(name)
        if len(text) > room:
            self.trimmed, self.tail = True, (self.tail + text[room:])[-self.text_limit // 20 :]
        if text := text[:room]:
            self.text_used += len(text)
            if self.kept and self.kept[-1].get("name") == name:
                self.kept[-1]["text"] += text
            else:
                self.kept.append({"output_type": "stream", "name": name, "text": text})

    def _add(self, output: Output) -> int:
        """Keep an output if there is room, or a short form if it could decide a score. Returns the size kept whole."""
        if self.clear_next:
            self._clear()
        kind, size = output["output_type"], len(json.dumps(output))
        first = kind not in self.seen
        self.seen.add(kind)
        if self.rich_used + size <= self.rich_limit and len(self.kept) < _MOST_OUTPUTS:
            self.rich_used += size
            self.kept.append(output)
            return size
        self.trimmed = True
        if first and kind == "execute_result":
            self.kept.append(output | {"data": {"text/plain": output["data"]["text/plain"][:2000]}, "metadata": {}})
        elif first and kind == "error":
            self.kept.append(output)
        return 0

    def _update(self, name: str, bundle: Output) -> None:
        size = len(json.dumps(bundle))
        for cell in (*self.earlier, self):
            for place, (known, output, before) in enumerate(cell.displays):
                if known == name and self.rich_used + size - before <= self.rich_limit:
                    self.rich_used += size - before
                    cell.displays[place] = (known, output, size)
                    output.update(bundle)

    def _demote_results(self) -> None:
        """nbgrader scores a test by its first result, which must not be one that the student's function showed."""
        self.seen.discard("execute_result")
        for output in self.kept:
            if output["output_type"] == "execute_result":
                output["output_type"] = "display_data"
                del output["execution_count"]


def error(told: Any) -> Output:
    """An error output, from whatever the kernel told of one."""
    match told:
        case {"ename": str(name), "evalue": str(value), "traceback": list(lines)}:
            lines = [_text(line[:2000]) for line in lines[-100:] if isinstance(line, str)]
        case _:
            name, value, lines = "Error", "", []
    name, value = _text(name[:200]), _text(value[:2000])
    return {"output_type": "error", "ename": name, "evalue": value, "traceback": lines or [f"{name}: {value}"]}


def _bundle(message: Message) -> Output:
    data = {}
    for kind, value in message["data"].items():
        if isinstance(value, list) and all(isinstance(line, str) for line in value) and not _JSON_TYPE.fullmatch(kind):
            value = "".join(value)
        if isinstance(value, str) or _JSON_TYPE.fullmatch(kind):
            data[kind] = value
    # Feedback and reports trust metadata under our name, so only a judge may write it.
    metadata = {key: value for key, value in message["metadata"].items() if key != "doublesix"}
    return _plain({"data": data, "metadata": metadata})


def _plain(value: Any, depth: int = 0) -> Any:
    """JSON that any reader accepts: shallow, finite and encodable."""
    if depth > _DEEPEST or (isinstance(value, float) and value - value != 0):
        return None
    if isinstance(value, dict):
        return {_text(key): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, depth + 1) for item in value]
    return _text(value) if isinstance(value, str) else value


def _text(text: str) -> str:
    return text if text.isascii() else text.encode(errors="replace").decode()
