"""Deletes the generated images of a dataset's folder that neither a row nor a processor's table names."""

from itertools import chain
from pathlib import Path

from . import attachments, survivors, tables, wire


def main(request: wire.PruneImagesRequest) -> wire.PruneImagesReply:
    folder = Path(request["folder"])
    files = [*map(Path, request["rows"]), *(folder / attachments.PROCESSOR_FILES).glob(f"*/{attachments.TABLE}")]
    survivors.remove_unnamed_images(folder, chain.from_iterable(map(tables.read_file, files)))
    return {}
