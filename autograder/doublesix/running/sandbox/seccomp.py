"""A filter of system calls, for what Landlock does not govern."""

import ctypes
import errno
import os
import platform
import socket
import struct
import sys
from contextlib import suppress

from doublesix.running.sandbox import landlock

_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
"""Each machine's column in the tables below, and the kernel's name for it."""

Calls = dict[str, tuple[int, int | None]]
# fmt: off
_REFUSED: Calls = {
    "io_uring_setup": (425, 425), "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271),
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219), "mq_open": (240, 180),
    "shmget": (29, 194), "shmat": (30, 196), "shmctl": (31, 195), "semget": (64, 190), "semctl": (66, 191),
    "msgget": (68, 186), "msgctl": (71, 187), "unshare": (272, 97), "setpriority": (141, 140),
    "ioprio_set": (251, 30), "sched_setscheduler": (144, 119), "sched_setattr": (314, 274),
}
_IGNORED: Calls = {
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "setxattrat": (463, 463),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16), "removexattrat": (466, 466),
}
"""A filter cannot see paths, so these succeed and change nothing anywhere. Refusing them would break `shutil.copy`."""
_ON_ITSELF: Calls = {"prlimit64": (302, 261), "sched_setaffinity": (203, 122)}
_SIGNAL_BY_ID: Calls = {
    "kill": (62, 129), "tkill": (200, 130), "tgkill": (234, 131),
    "rt_sigqueueinfo": (129, 138), "rt_tgsigqueueinfo": (297, 240),
}
_SOCKET, _SOCKETPAIR, _TRUNCATE, _PIDFD_SEND_SIGNAL = (41, 198), (53, 199), (76, 45), (424, 424)
# fmt: on

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _MACHINE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_GET_SECCOMP, _SET_SECCOMP, _FILTER = 21, 22, 2
_X32_CALLS, _NEGATIVE = 1 << 30, 1 << 31


def _step(code: int, value: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("=HBBI", code, skip_if_so, skip_if_not, value)


_ALLOW, _IGNORE, _REFUSE = (_step(_RETURN, value) for value in (0x7FFF0000, 0x50000, 0x50000 | errno.EPERM))


def available() -> bool:
    if sys.platform == "linux" and platform.machine() in _MACHINES and sys.maxsize > 2**32:
        with suppress(OSError):
            return landlock.call("prctl", _GET_SECCOMP, 0, 0, 0, 0) >= 0
    return False


def install(abi: int, grader: int) -> None:
    """`abi` is the version of Landlock in force: the older it is, the more is refused here."""
    column, machine = _MACHINES[platform.machine()]
    program = _step(_LOAD, _MACHINE) + _step(_IF_EQUAL, machine, 1) + _REFUSE
    program += _step(_LOAD, _NUMBER) + _step(_IF_AT_LEAST, _X32_CALLS, 0, 1) + _REFUSE
    for numbers, verdict in _verdicts(abi, grader):
        if (number := numbers[column]) is not None:
            program += _step(_IF_EQUAL, number, 0, len(verdict) // 8) + verdict
    steps = ctypes.create_string_buffer(program + _ALLOW)
    header = struct.pack("HP", len(program) // 8 + 1, ctypes.addressof(steps))
    landlock.call("prctl", _SET_SECCOMP, _FILTER, header, 0, 0)


def _verdicts(abi: int, grader: int) -> list[tuple[tuple[int, int | None], bytes]]:
    def only(value: int) -> bytes:
        return _step(_IF_EQUAL, value, 0, 1) + _ALLOW + _REFUSE

    first = _step(_LOAD, _FIRST_ARGUMENT)
    verdicts = [(call, _REFUSE) for call in _REFUSED.values()] + [(call, _IGNORE) for call in _IGNORED.values()]
    verdicts += [(call, first + only(0)) for call in _ON_ITSELF.values()]
    if abi >= landlock.UNIX_SOCKETS:
        verdicts.append((_SOCKET, first + only(socket.AF_UNIX)))
    else:
        # One end of a pair of datagram sockets could still send to any path.
        kind = _step(_LOAD, _SECOND_ARGUMENT) + _step(_AND, 0xF)
        verdicts += [(_SOCKET, _REFUSE), (_SOCKETPAIR, kind + only(socket.SOCK_STREAM))]
    if 0 < abi < landlock.TRUNCATION:
        verdicts.append((_TRUNCATE, _REFUSE))
    if abi < landlock.SIGNALS:
        # A pool must be able to end its workers, so signals may go to processes younger than this one.
        younger = first + _step(_IF_EQUAL, grader, 3) + _step(_IF_AT_LEAST, _NEGATIVE, 2)
        younger += _step(_IF_AT_LEAST, os.getpid(), 0, 1) + _ALLOW + _REFUSE
        verdicts += [(call, younger) for call in _SIGNAL_BY_ID.values()] + [(_PIDFD_SEND_SIGNAL, _REFUSE)]
    return verdicts
