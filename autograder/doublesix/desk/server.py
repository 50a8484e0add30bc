"""The desk as an extension of Jupyter Server, and a server that has nothing else."""

import asyncio
import getpass
import hashlib
import logging
import secrets
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_server.auth import authorized
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from sqlalchemy.exc import DatabaseError
from tornado import web
from traitlets import Unicode
from traitlets.config import Config, Configurable

from doublesix.course.folder import Course
from doublesix.desk import Desk, Json, html
from doublesix.errors import Refusal

ADDRESS = "doublesix"
USUAL_PORT = 8866


class DoubleSixDesk(Configurable):
    root = Unicode(help="The course's folder. The default is the server's own.").tag(config=True)

    def __init__(self, server: ServerApp) -> None:
        super().__init__(parent=server)
        self.folder = Path(self.root or server.root_dir).expanduser()
        self._desks: dict[str, Desk] = {}

    @cached_property
    def course(self) -> Course:
        return Course(self.folder)

    def desk(self, assignment: str, afresh: bool = False) -> Desk:
        if afresh or assignment not in self._desks:
            self._desks[assignment] = Desk(self.course, assignment)
        return self._desks[assignment]


def class_sizes(course: Course) -> dict[str, int]:
    """Of the assignments that have graded submissions."""
    sizes = {name: len(course.students(name, "autograded")) for name in course.assignments()}
    if not any(sizes.values()):
        raise Refusal("There is nothing to mark yet: run `doublesix collect`, then `doublesix grade`.")
    return {name: size for name, size in sizes.items() if size}


class _Handler(JupyterHandler):
    auth_resource = "doublesix"

    @property
    def desks(self) -> DoubleSixDesk:
        return self.settings["doublesix_desk"]

    @property
    def login(self) -> str:
        """Empty under Jupyter's own token or password, for which it makes up a random user."""
        return (
            "" if type(self.identity_provider).__module__.startswith("jupyter_server.") else self.current_user.username
        )


class PageHandler(_Handler):
    @web.authenticated
    @authorized
    async def get(self, assignment: str) -> None:
        self.set_header("Cache-Control", "no-store")
        self.finish(await asyncio.to_thread(self._page, assignment, self.xsrf_token.decode()))

    def _page(self, assignment: str, xsrf: str) -> str:
        home, sizes = url_path_join(self.base_url, ADDRESS, "/"), {}
        try:
            course = self.desks.course
            sizes = class_sizes(course)
            if not assignment:
                return html.assignments_page(sizes, home)
            course.assignments([assignment])
        except Refusal as refusal:
            self.set_status(404)
            return html.assignments_page(sizes, home, str(refusal))
        place = ascii([course.root, assignment, self.login])
        data = {"id": hashlib.sha256(place.encode()).hexdigest()[:16], "assignment": assignment, "xsrf": xsrf}
        data |= {"address": home + quote(assignment), "who": self.login or getpass.getuser()}
        return html.desk_page(data | {"signed": bool(self.login)}, "served", home * (len(sizes) > 1))


class DataHandler(_Handler, APIHandler):
    @web.authenticated
    @authorized
    async def get(self, assignment: str, what: str) -> None:
        asked = self.get_argument
        calls: dict[str, Callable[[Desk], Any]] = {
            "parts": Desk.shown_parts,
            "names": Desk.names,
            "queue": lambda desk: desk.queue(asked("id", strip=False)),
            "work": lambda desk: desk.work(asked("submission"), asked("key")),
            "history": lambda desk: desk.history(asked("submission"), asked("key")),
        }
        await self._answer(assignment, what, calls)

    @web.authenticated
    @authorized
    async def post(self, assignment: str, what: str) -> None:
        body: Json = self.get_json_body() or {}

        def who() -> str:
            return self.login or str(body["who"])

        calls: dict[str, Callable[[Desk], Any]] = {
            "marks": lambda desk: desk.give(body["changes"], who()),
            "points": lambda desk: desk.set_points(body["key"], body["points"], who()),
        }
        await self._answer(assignment, what, calls)

    async def _answer(self, assignment: str, what: str, calls: dict[str, Callable[[Desk], Any]]) -> None:
        """In a thread, so that a large class or a busy gradebook does not stop the rest of a hub's server."""
        if what not in calls:
            raise web.HTTPError(404)
        self.set_header("Cache-Control", "no-store")
        try:
            reply = await asyncio.to_thread(lambda: calls[what](self.desks.desk(assignment, afresh=what == "parts")))
        except Refusal as refusal:
            self._refuse(409, str(refusal))
        except DatabaseError as error:
            self._refuse(503, f"The gradebook cannot be used ({error.orig}).")
        except OSError as error:
            self._refuse(503, f"A file of the course cannot be used ({error.strerror}).")
        else:
            self.finish({"reply": reply})

    def _refuse(self, status: int, message: str) -> None:
        self.set_status(status)
        self.finish({"message": message})


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    server.web_app.settings["doublesix_desk"] = DoubleSixDesk(server)
    base = url_path_join(server.base_url, ADDRESS)
    server.web_app.add_handlers(
        ".*$", [(rf"{base}(?:/|$)([^/]*)", PageHandler), (rf"{base}/([^/]+)/(\w+)", DataHandler)]
    )


class DeskServer(ServerApp):
    """On loopback, with Jupyter's login and no kernels, terminals or files. So it is safe to run as root, too."""

    default_services = ()  # type: ignore[assignment]

    def load_config_file(self, *_: Any, **__: Any) -> None:
        """The user's settings for JupyterLab may turn the token off, or listen to the network."""


def desk_server(course: Course, assignment: str, port: int | None, browser: bool) -> DeskServer:
    """Ready to `start`. With no `port` it tries the usual one first, since a browser keeps unsent marks by port."""
    config = Config()
    config.DoubleSixDesk.root = str(course.root)
    config.IdentityProvider.token = secrets.token_hex(24)
    config.ContentsManager.files_handler_class = None
    config.ServerApp.update(
        ip="127.0.0.1",
        port=USUAL_PORT if port is None else port,
        port_retries=50 if port is None else 0,
        root_dir=str(course.root),
        default_url=f"/{ADDRESS}/{quote(assignment)}",
        open_browser=browser,
        allow_root=True,
        answer_yes=True,
        log_level=logging.ERROR,
    )
    server = DeskServer.instance(
        config=config, jpserver_extensions={__name__: True}, reraise_server_extension_failures=True
    )
    server.log.addFilter(lambda record: record.levelno < logging.CRITICAL)  # why it exits, which the Refusal says
    try:
        server.initialize(argv=[], find_extensions=False)
    except SystemExit:
        raise Refusal(f"Port {server.port} is in use or not allowed; choose another with --port.") from None
    return server
