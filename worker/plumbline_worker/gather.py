"""Joins the shards' attachments in a dataset's folder."""

from collections import defaultdict
from pathlib import Path

from . import attachments, combining, privacy, tables, wire
from .rows import DROPPED_FOLDER


def main(request: wire.GatherRequest) -> wire.GatherReply:
    folder = Path(request["folder"])
    sources: defaultdict[str, dict[str, Path]] = defaultdict(dict)
    for shard in request["shards"]:
        for name in shard["files"]:
            sources[name][combining.label(shard["start"])] = Path(shard["folder"], name)
    combining.write(sources, folder)
    if request["seed_folder"] and (dropped := folder / DROPPED_FOLDER / attachments.TABLE).exists():
        pieces = tables.read_file(dropped)
        combining.rewrite(dropped, (privacy.with_relative_sources(each, request["seed_folder"]) for each in pieces))
    return {}
