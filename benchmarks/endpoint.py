"""Load a job's endpoint beside nginx as a proxy. It needs Debian's nginx-light and wrk."""

import re
import resource
import socket
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from timing import PLUMB, ROOT, once, row

IMAGE = ROOT / ".build/current"
MAIN = "dev.plumbline.runner.node.endpoint.BareEndpoint"
REQUEST = 'wrk.method = "POST"\nwrk.body = string.rep("x", 1024)\nwrk.headers.Authorization = "Bearer key"\n'
SERVER = """
server { listen 127.0.0.1:PORT backlog=8192; default_type application/json;
  location /metrics { return 404; }
  location /fast { echo_read_request_body; echo_duplicate 1024 x; }
  location /slow { echo_read_request_body; echo_sleep 5; echo_duplicate 1024 x; } }
"""
PROXY = """
upstream one { server 127.0.0.1:BACKEND; keepalive 256; }
server { listen 127.0.0.1:PORT;
  location / { proxy_pass http://one; proxy_http_version 1.1; proxy_set_header Connection ""; } }
"""


@contextmanager
def running(command: list[str]) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def nginx(folder: Path, servers: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    (folder / port).write_text(
        f"load_module /usr/lib/nginx/modules/ngx_http_echo_module.so; daemon off; pid {port}.pid;"
        "events { worker_connections 10000; }"
        f"http {{ access_log off; keepalive_requests 1000000; {servers.replace('PORT', port)} }}"
    )
    with running(["nginx", "-p", str(folder), "-c", port, "-e", "stderr"]):
        yield port


def load(folder: Path, url: str, connections: int, seconds: int) -> int:
    """The requests that were answered, none of them with an error."""
    options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=30s", "-s", str(folder / "request.lua")]
    report = subprocess.check_output(["wrk", *options, f"http://127.0.0.1:{url}"], text=True)
    if "errors" in report or "Non-2xx" in report:
        raise SystemExit(report)
    return int(re.findall(r"(\d+) requests in", report)[0])


def main(folder: Path) -> None:
    once([PLUMB, "--version"], folder)
    jdk = subprocess.check_output([ROOT / "launcher/find-jdk"], text=True).strip()
    source = ROOT / f"runner/src/test/java/{MAIN.replace('.', '/')}.java"
    once([f"{jdk}/bin/javac", "-cp", f"{IMAGE}/lib/*", "-d", ".", str(source)], folder)
    (folder / "request.lua").write_text(REQUEST)
    java = [f"{IMAGE}/runtime/bin/java", f"@{IMAGE}/jvm.options", "-cp", f"{IMAGE}/lib/*:{folder}", MAIN]
    with (
        nginx(folder, SERVER) as server,
        nginx(folder, PROXY.replace("BACKEND", server)) as rival,
        running([*java, server]) as endpoint,
    ):
        assert endpoint.stdout
        port = endpoint.stdout.readline().strip()
        load(folder, f"{port}/fast", 64, 10)  # A job lasts long enough for its code to be compiled.
        rounds = [[load(folder, f"{each}/fast", 64, 5) / 5 for each in (port, rival)] for _ in range(5)]
        ours, theirs = map(statistics.median, zip(*rounds, strict=True))
        row("Work", "Plumbline", "nginx", "Ratio")
        row(*["---"] * 4)
        row("1 kB each way, 64 at once", f"{ours:,.0f} a second", f"{theirs:,.0f} a second", f"{ours / theirs:.2f}")
        # In 9 seconds there is time for one answer of 5, so all that are answered were open at once.
        answered = load(folder, f"{port}/slow", 4096, 9)
        peak = int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{endpoint.pid}/status").read_text())[0]) // 1024
        row("4,096 held open at once", f"{answered:,} answered, {peak} MB", "not run", "")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
