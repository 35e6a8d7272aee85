"""Imports Data Designer as a job does, to show that this Python can."""

from . import surroundings, wire


def main(_: wire.LoadRequest) -> wire.LoadReply:
    with surroundings.prepared([]):
        import data_designer.interface.data_designer  # noqa: F401
        import pyarrow.parquet  # noqa: F401
    return {}
