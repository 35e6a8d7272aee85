"""Counts the rows that a builder selects from its seed, with the reader that a job will use."""

from . import surroundings, wire
from .engine import designer
from .recipe import live


def main(request: wire.CountSeedRequest) -> wire.CountSeedReply:
    preparation = request["preparation"]
    with surroundings.prepared(preparation["wheels"]):
        live.use_copies(preparation)
        designer.load_library()
        from .engine.sources import open_seed
        from .seeds.records import selection

        config = designer.in_written_order(request["builder"], request["key_order"])
        readers = live.restore(config, preparation["recipe"])
        table, settings = open_seed(config["seed_config"], request["files"], readers, request["commit"])
        return {"rows": selection(settings.get("selection_strategy"), table.size)[1]}
