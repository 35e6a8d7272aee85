"""Describes this interpreter and its installed packages, without importing them."""

import hashlib
import os
import platform
import re
import site
import sys
from importlib import metadata

from . import wire


def main(_: wire.DescribeRequest) -> wire.DescribeReply:
    installed: dict[str, wire.Distribution] = {}
    for distribution in metadata.distributions():
        name = re.sub(r"[-_.]+", "-", distribution.name or "").lower()
        if name and distribution.version:
            # An import finds the first distribution on the path.
            installed.setdefault(name, described(name, distribution))
    return {
        "python_executable": os.path.normpath(sys.executable),
        "python_implementation": sys.implementation.name,
        "python_version": ".".join(map(str, sys.version_info[:3])),
        "python_abi": f"{sys.implementation.cache_tag}{sys.abiflags}-{platform.machine()}",
        "distributions": [installed[name] for name in sorted(installed)],
        "search_path": [*sys.path[1:], site.getusersitepackages()],
    }


def described(name: str, distribution: metadata.Distribution) -> wire.Distribution:
    found: wire.Distribution = {"name": name, "version": distribution.version}
    if origin := distribution.read_text("direct_url.json"):
        found["provenance_sha256"] = hashlib.sha256(origin.encode()).hexdigest()
    return found
