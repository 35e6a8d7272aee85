"""Prepares this process for Data Designer, which must not be imported before."""

import os
import site
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def prepared(wheels: Sequence[str]) -> Iterator[Path]:
    """Gives a scratch folder. The run's extra packages are importable, and the user's own settings are out of reach."""
    with tempfile.TemporaryDirectory(prefix="plumb.", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        os.environ["DATA_DESIGNER_HOME"] = str(scratch / "home")
        if wheels:
            add_packages(wheels, scratch / "packages")
        yield scratch


def add_packages(wheels: Sequence[str], folder: Path) -> None:
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            for member in archive.infolist():
                path = archive.extract(member, folder)
                if member.external_attr >> 16 & 0o100:
                    os.chmod(path, 0o700)
    site.addsitedir(str(folder))
    sys.path.extend(str(path) for path in sorted(folder.glob("*.data/*lib")))
