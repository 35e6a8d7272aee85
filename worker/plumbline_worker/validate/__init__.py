"""Validates a builder with Data Designer itself, without network access, and reports where each fault is."""

import socket
import sys
from pathlib import Path
from typing import Any, NoReturn

from .. import Fault, Json, surroundings, wire
from ..engine import designer, graph
from . import loading, rules
from .findings import besides, finding, has_error


def main(request: wire.ValidateRequest) -> wire.ValidateReply:
    from ..recipe import live

    preparation = request["preparation"]
    config = designer.in_written_order(request["builder"], request["key_order"])
    for model in config.get("model_configs") or []:
        model["provider"] = "unused"
    with surroundings.prepared(preparation["wheels"]) as scratch:
        live.use_copies(preparation)
        readers = live.restore(config, preparation["recipe"])
        socket.socket.connect = refuse_connection  # type: ignore[method-assign]
        if (request["seed_files"] and not readers) or (request["earlier"] and request["earlier"]["rows"]):
            config["seed_config"]["source"] = designer.PLACEHOLDER_SOURCE
        if findings := list(loading.findings(config)):
            return unrehearsed(findings)
        return {**examine(config, request, readers, scratch), "graph": graph.of(designer.load(config).build())}


def examine(config: Json, request: wire.ValidateRequest, readers: list[Any], scratch: Path) -> wire.ValidateReply:
    """Runs the checks. A check is skipped if it could only repeat a known fault."""
    import data_designer.config as dd

    from . import (
        answers,
        braces,
        chat,
        keeping,
        lengths,
        order,
        references,
        samplers,
        seed,
        shaping,
        shards,
        skips,
        templates,
    )
    from .rehearsal import Rehearsal

    findings = [
        *answers.schema_findings(config),
        *rules.model_findings(config),
        *references.impossible_comparisons(config, templates.all_in(config)),
    ]
    findings += references.texts_as_numbers(config, templates.all_in(config))
    findings += [*shards.findings(config, request), *chat.findings(config, request["chat_templates"])]
    if request["engine"] == "secure":
        findings += rules.sandbox_findings(config)
    try:
        rows = seed.inspect_seed(config, request, readers) if config.get("seed_config") else seed.NO_ROWS
    except Fault as error:
        return unrehearsed([*findings, {**finding([], error, about="seed_file"), "message": str(error)}])
    tool_servers = sorted({name for tools in config.get("tool_configs") or [] for name in tools["providers"]})
    tools = [dd.MCPProvider(name=name, endpoint=designer.NO_PROVIDER["endpoint"]) for name in tool_servers]
    engine = designer.create(scratch / "artifacts", scratch, request["managed_assets"], rows.columns, [], tools)
    engine.set_run_config(dd.RunConfig(jinja_rendering_engine=request["engine"]))
    findings += rows.findings
    findings += (unfilled := list(braces.findings(config, rows.columns)))
    if request["reads_seed"]:
        # Data Designer would add that such a prompt uses no column.
        findings += besides(unfilled, rules.validation_findings(config, engine))
    findings += keeping.form_findings(config, request, rows.columns)
    trial = shaping.Trial(config, request, rows)
    findings += trial.form_findings()
    if not request["reads_assets"]:
        return unrehearsed(findings, trial.origin())
    findings += samplers.findings(config, engine)
    if has_error(findings) or not (request["reads_seed"] and request["is_sound"]):
        return unrehearsed(findings, trial.origin())
    rehearsal = Rehearsal(config, engine, rows)
    rehearsal.run()
    complete = rows.columns if len(rows.numbers) == request["seed_rows"] and not rows.is_stand_in else []
    named = [each["path"] for each in findings if each.get("code")]  # Such as the misspelt value in a `skip`.
    findings += [each for each in skips.findings(config, rehearsal.rows, complete) if each["path"] not in named]
    findings += besides([each for each in findings if each.get("code")], rehearsal.findings)
    passed_on = None
    if rehearsal.rows and not has_error(findings):
        findings += keeping.findings(config, request["rules"], rehearsal.rows, complete, rows)
        of_shaping, passed_on = trial.rehearse(rehearsal.rows)
        findings += of_shaping
    if not has_error(findings):
        findings += order.findings(rehearsal, request)
    return {
        "graph": None,
        "findings": findings,
        "prompts": lengths.of(rehearsal, request, readers),
        "left_out": [{"name": name, "reason": reason} for name, reason in rehearsal.left_out.items()],
        "handover": {"rows": passed_on, "origin": trial.origin(), "replaced": None},
    }


def unrehearsed(findings: list[wire.Finding], origin: list[str] | None = None) -> wire.ValidateReply:
    handover: wire.Handover = {"rows": None, "origin": origin, "replaced": None}
    return {"graph": None, "findings": findings, "prompts": [], "left_out": [], "handover": handover}


def refuse_connection(*arguments: object) -> NoReturn:
    sys.audit("socket.connect", *arguments)  # A rehearsed function is stopped by this event.
    raise OSError("validation uses no network")
