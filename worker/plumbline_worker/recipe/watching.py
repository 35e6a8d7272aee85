"""Notes what a recipe reads. While that is unchanged, the next lock need not run the recipe again."""

import os
import sys
from dataclasses import dataclass, field
from stat import S_ISREG
from types import FrameType
from typing import Any

from .modules import is_local

LISTINGS = ("os.listdir", "os.scandir")
OUTSIDE = (
    "socket.connect",
    "subprocess.Popen",
    "os.system",
    "os.posix_spawn",
    "os.fork",
    "sqlite3.connect",
    "ctypes.dlopen",
)
HELPERS = ("os", "collections.abc", "_collections_abc", "posixpath", "genericpath", "pathlib", "pathlib._abc")
SYSTEM_FOLDERS = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/")


@dataclass
class Watch:
    files: set[str] = field(default_factory=set)  # Folders that were listed, too.
    written: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    is_complete: bool = True  # False if the recipe has read something that cannot be watched.
    copies_environment: bool = False
    looked_at: set[str] = field(default_factory=set)  # Files of which it has asked the size, time or presence.
    is_on: bool = False

    def start(self) -> None:
        self.is_on = True
        sys.addaudithook(self.hear)
        self.watch_variables()
        self.watch_absent_files()

    def watch_variables(self) -> None:
        kind = type(os.environ)
        read, iterate = kind.__getitem__, kind.__iter__
        being_copied: set[str] = set()

        def reading(environment: Any, name: str) -> Any:
            if name in being_copied:
                being_copied.remove(name)
            elif self.is_on and isinstance(name, str) and is_asked_by_recipe(sys._getframe(1)):
                self.variables.add(name)
            return read(environment, name)

        def iterating(environment: Any) -> Any:
            # A copy of all variables is usually for another program. A plan must not keep the user's whole shell.
            if self.is_on and is_asked_by_recipe(sys._getframe(1)):
                self.is_complete, self.copies_environment = False, True
                being_copied.update(iterate(environment))
            return iterate(environment)

        kind.__getitem__, kind.__iter__ = reading, iterating  # type: ignore[method-assign]

    def watch_absent_files(self) -> None:
        """A recipe may do something else once such a file exists."""
        stat = os.stat

        def looking(path: Any, **options: Any) -> os.stat_result:
            try:
                found = stat(path, **options)
            except FileNotFoundError:
                self.hear("open", (path, "r", os.O_RDONLY))
                raise
            if self.is_on and not isinstance(path, int) and is_asked_by_recipe(sys._getframe(1)):
                self.looked_at.update([os.path.abspath(os.fsdecode(path))] if S_ISREG(found.st_mode) else [])
            return found

        os.stat = looking

    def stop(self) -> None:
        self.is_on = False

    def hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self.is_on or not (event == "open" or event in LISTINGS or event in OUTSIDE):
            return
        if is_in_import(sys._getframe(1)):
            return
        if event in OUTSIDE:
            self.is_complete = False
        elif not isinstance(arguments[0], int):
            path = os.path.abspath(os.fsdecode(arguments[0] or "."))
            is_written = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if is_users_data(path):
                (self.written if is_written else self.files).add(path)


def is_users_data(path: str) -> bool:
    scratch = os.path.dirname(os.environ["DATA_DESIGNER_HOME"])
    return is_local(path + os.sep) and not path.startswith((*SYSTEM_FOLDERS, scratch))


def is_asked_by_recipe(frame: FrameType | None) -> bool:
    while frame and frame.f_globals.get("__name__") in HELPERS:
        frame = frame.f_back
    return frame is not None and is_local(frame.f_code.co_filename)


def is_in_import(frame: FrameType | None) -> bool:
    """Whether Python is loading a module or a library is setting itself up, below the recipe's own code."""
    while frame and not is_local(frame.f_code.co_filename):
        if "importlib" in frame.f_code.co_filename and "resources" not in frame.f_code.co_filename:
            return True
        frame = frame.f_back
    return False
