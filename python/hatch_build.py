"""Puts the installation that `launcher/stage` makes into the wheel."""

import subprocess
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Installation(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.staging = TemporaryDirectory()
        prefix = Path(self.staging.name)
        subprocess.run([Path(self.root, "launcher/stage"), prefix], check=True)
        build_data["shared_data"][str(prefix / "share")] = "share"
        build_data["shared_scripts"][str(prefix / "bin/plumb")] = "plumb"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.staging.cleanup()
