"""Fork servers that are themselves forked from one warm process, which saves each runner a second of imports."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import traceback
from contextlib import ExitStack
from functools import cached_property

from doublesix.running import launch
from doublesix.running.jobs import Limits


class _Forked(ExitStack):
    """In place of a fork server's `Popen`."""

    def kill(self):
        """It ends by itself, as its socket has been closed."""


class Parent(ExitStack):
    """The warm process, which starts when it is first needed."""

    environment = launch.environment(Limits())

    @cached_property
    def _orders(self):
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        code = f"import sys; sys.path.append({str(launch.PACKAGE.parent)!r}); exec(open({__file__!r}).read())"
        with self.enter_context(theirs):
            options = {"env": self.environment, "cwd": launch.PACKAGE, "start_new_session": True}
            self.enter_context(subprocess.Popen([sys.executable, "-P", "-c", code], stdin=theirs, **options))
        return self.enter_context(ours)

    def fork(self, setup, control, log):
        socket.send_fds(self._orders, [pickle.dumps(setup)], [control, log])
        return _Forked()


def _serve():
    from doublesix.running import fork_server, wire

    orders = socket.socket(fileno=wire.take_standard_streams()[0])
    ready = fork_server.warmed_up(launch.Setup(Limits(), [], None, 0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while (order := socket.recv_fds(orders, 2**16, 2))[0]:
        setup, (control, log) = pickle.loads(order[0]), order[1]
        if not os.fork():
            try:
                orders.close()
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                os.dup2(log, 1)
                os.dup2(log, 2)
                ready.set_up(setup)
                fork_server.serve(setup, ready, socket.socket(fileno=control))
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(0)
        os.close(control)
        os.close(log)


if __name__ == "__main__":
    _serve()
