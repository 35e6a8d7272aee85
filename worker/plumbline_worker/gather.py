"""Joins the shards' attachments in a dataset's folder."""

from collections import defaultdict
from pathlib import Path

from . import combining, wire


def main(request: wire.GatherRequest) -> wire.GatherReply:
    folder = Path(request["folder"])
    sources: defaultdict[str, dict[str, Path]] = defaultdict(dict)
    for shard in request["shards"]:
        for name in shard["files"]:
            sources[name][combining.label(shard["start"])] = Path(shard["folder"], name)
    combining.write(sources, folder)
    return {}
