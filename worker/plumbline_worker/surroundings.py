"""Prepares this process for Data Designer. This must happen before Data Designer is imported."""

import os
import site
import sys
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

PACKAGES = "site-packages"


@contextmanager
def prepared(wheels: Sequence[str]) -> Iterator[Path]:
    """Yields a scratch folder.

    Makes the run's extra packages importable, and hides the user's Data Designer settings.
    """
    with tempfile.TemporaryDirectory(prefix="plumb.", ignore_cleanup_errors=True) as name:
        scratch = Path(name)
        os.environ["DATA_DESIGNER_HOME"] = str(scratch / "home")
        if wheels:
            add_packages(wheels, scratch / PACKAGES)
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
