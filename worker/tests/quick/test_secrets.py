"""What the worker does with the secrets that the job names."""

import multiprocessing
import os
import threading

from plumbline_worker import scrubber, variables


def test_short_key_that_is_a_word_stays_in_data_but_not_in_logs(monkeypatch):
    monkeypatch.setattr(scrubber, "_secrets", [])
    scrubber.use([{"variable": "KEY", "pattern": each, "spoils_data": False} for each in ("test", "hunter2")])
    assert scrubber.scrub_value(["latest hunter2"]) == ["latest [secret]"]
    assert scrubber.scrub("key test") == "key [secret]"


def test_forked_child_reads_a_variable_without_waiting_for_the_job(monkeypatch):
    monkeypatch.setenv("LONG_VALUE", "long enough for a key")
    plain, parent = type(os.environ), os.getpid()
    variables.watch(lambda _: os.getpid() == parent or threading.Event().wait())
    try:
        child = multiprocessing.get_context("fork").Process(target=lambda: os.environ["LONG_VALUE"], daemon=True)
        child.start()
        child.join(60)
        assert child.exitcode == 0
    finally:
        os.environ.__class__ = plain
