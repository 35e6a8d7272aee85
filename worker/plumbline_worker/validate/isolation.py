"""Runs the user's code in a child process that has no side effects, and for a limited time.

This guards against a function that does its usual work too early. It is no defence against hostile code.
"""

import _posixsubprocess
import ctypes
import fcntl
import multiprocessing
import os
import signal
import struct
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

CONNECTS = ("socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg", "socket.getaddrinfo")
CONNECTS_TOO = ("socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo", "syslog.syslog")
STARTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "os.forkpty")
SIGNALS = ("os.kill", "os.killpg")
# For each event, the positions of the paths that it changes, each with that of the folder that it starts from.
CHANGES: dict[str, dict[int, int | None]] = {
    "os.chmod": {0: 2},
    "os.chown": {0: 3},
    "os.link": {0: 2, 1: 3},
    "os.mkdir": {0: 2},
    "os.remove": {0: 1},
    "os.removexattr": {0: None},
    "os.rename": {0: 2, 1: 3},
    "os.rmdir": {0: 1},
    "os.setxattr": {0: None},
    "os.symlink": {1: 2},
    "os.truncate": {0: None},
    "os.utime": {0: 3},
    "sqlite3.connect": {0: None},
}
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

# From <linux/landlock.h>. The rights are by the version that has added them.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF, PR_SET_NO_NEW_PRIVS = 444, 445, 446, 38
EXECUTE, WRITE_FILE, BIND_AND_CONNECT_TCP = 1, 2, 3
FILE_RIGHTS = {1: 0x1FF3, 2: 1 << 13, 3: 1 << 14}


@dataclass
class Stop:
    """Why the code was not run to its end, in words that follow "it"."""

    reason: str


Send = Callable[[Any], None]


def run(work: Callable[[Send], None], seconds: float) -> list[Any]:
    """Returns what `work` has sent. The last item is a `Stop` if it was stopped."""
    processes = multiprocessing.get_context("fork")
    reader, writer = processes.Pipe(duplex=False)
    with tempfile.TemporaryDirectory(prefix="plumb.", ignore_cleanup_errors=True) as scratch, reader:
        child = processes.Process(target=confined, args=(work, writer, Path(scratch).resolve(), seconds))
        child.start()
        writer.close()
        try:
            return received(reader, seconds)
        finally:
            child.kill()
            child.join()


def received(reader: Connection, seconds: float) -> list[Any]:
    items: list[Any] = []
    deadline = time.monotonic() + seconds
    while reader.poll(max(0, deadline - time.monotonic())):
        try:
            item = reader.recv()
        except Exception:
            return [*items, Stop("ends its process, or gives a value that cannot be copied")]
        if item is None:
            return items
        items.append(item)
        if isinstance(item, Stop):
            return items
    return [*items, Stop(f"takes more than {seconds:.0f} s")]


def confined(work: Callable[[Send], None], writer: Connection, scratch: Path, seconds: float) -> NoReturn:
    def stop(reason: str) -> NoReturn:
        # An exception could be caught, and the function would then go on as if the action had failed.
        writer.send(Stop(reason))
        os._exit(0)

    def hear(event: str, arguments: tuple[Any, ...]) -> None:
        if reason := side_effect(event, arguments, scratch):
            stop(reason)

    try:
        signal.alarm(int(seconds) + 5)  # In case the parent is killed first.
        os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)
        disconnect(keep=writer.fileno())
        restrict_native_code(scratch)
        # `multiprocessing` calls it directly, which raises no event.
        _posixsubprocess.fork_exec = lambda *_: stop("starts a program")
        sys.addaudithook(hear)
        work(writer.send)
        writer.send(None)
    finally:
        os._exit(0)


def side_effect(event: str, arguments: tuple[Any, ...], scratch: Path) -> str | None:
    """Judges one of Python's audit events."""
    if event in CONNECTS or event in CONNECTS_TOO:
        return "opens a connection"
    if event in STARTS:
        return "starts a program"
    if event in SIGNALS:
        return "signals a process"
    changed = {0: None} if event == "open" and arguments[2] & WRITING else CHANGES.get(event, {})
    for position, start in changed.items():
        name, folder = arguments[position], -1 if start is None else arguments[start]
        if isinstance(name, int):
            if event == "open":
                continue  # It is open already.
            name = f"/dev/fd/{name}"
        path = Path("" if folder in (-1, None) else f"/dev/fd/{folder}", os.fsdecode(name)).resolve()
        is_harmless = name in (os.devnull, ":memory:") or (event == "os.mkdir" and path.is_dir())
        if not is_harmless and not path.is_relative_to(scratch):
            return f"writes to `{path}`"
    return None


def disconnect(keep: int) -> None:
    """Makes writing fail for the files and connections that the code has opened at its import."""
    unwritable, silent = os.open(os.devnull, os.O_RDONLY), os.open(os.devnull, os.O_WRONLY)
    os.dup2(silent, 1)
    os.dup2(silent, 2)
    for descriptor in set(map(int, os.listdir("/dev/fd"))) - {1, 2, keep}:
        with suppress(OSError):  # The listing's own descriptor is closed by now.
            if fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR):
                os.dup2(unwritable, descriptor)


def restrict_native_code(scratch: Path) -> None:
    """Libraries such as Arrow and DuckDB raise no audit events. Landlock stops them, where the kernel has it."""
    libc = ctypes.CDLL(None)
    version = libc.syscall(CREATE_RULESET, None, ctypes.c_size_t(0), 1) if sys.platform == "linux" else 0
    if version < 1:
        return
    rights = sum(each for since, each in FILE_RIGHTS.items() if since <= version)
    handled = struct.pack("QQ", rights, BIND_AND_CONNECT_TCP if version >= 4 else 0)
    rules = libc.syscall(CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0)
    for path, allowed in ((scratch, rights & ~EXECUTE), (Path(os.devnull), WRITE_FILE)):
        libc.syscall(ADD_RULE, rules, 1, struct.pack("=Qi", allowed, os.open(path, os.O_PATH)), 0)
    libc.prctl(PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    libc.syscall(RESTRICT_SELF, rules, 0)
