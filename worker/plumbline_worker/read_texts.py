"""Sends the job what `keep.unique` compares of some saved values."""

from . import pipe, wire
from .keep import words
from .saved import pieces

ROWS_AT_ONCE = 256


def main(request: wire.ReadTextsRequest) -> wire.ReadTextsReply:
    paths = request["columns"]
    for table in (table for segment in request["segments"] for table in pieces.values_of(segment)):
        columns = {words.column_of(path, table.column_names) for path in paths}
        for records, rows in pieces.rows_of(table, columns, ROWS_AT_ONCE) if columns <= {*table.column_names} else ():
            pipe.send({"event": "texts", "records": records, "texts": [words.texts(paths, row) for row in rows]})
    return {}
