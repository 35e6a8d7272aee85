"""An OpenAI-compatible server for faults and load. It echoes the prompt, and says where it runs."""

import argparse
import json
import os
import random
import socket
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("host")
parser.add_argument("port", type=int)
parser.add_argument("--fail", type=float, default=0, help="the share of requests to refuse")
parser.add_argument("--refuse", help="always refuse prompts that have this word")
parser.add_argument("--down-while", help="fail all but the first request while this file exists")
parser.add_argument("--cold-while", help="be healthy, and fail every request while this file exists")
parser.add_argument("--delay", type=float, default=0)
parser.add_argument("--hang", action="store_true", help="be healthy, and never answer")
parser.add_argument("--hub-model", help="load this model from the Hub, and keep it in the compile cache")
parser.add_argument("--alone", help="fail if another server that is given this file is starting")
options = parser.parse_args()
if options.hub_model:
    from huggingface_hub import snapshot_download

    weights = os.path.getsize(snapshot_download(options.hub_model) + "/model.safetensors")
    compiled = Path(os.environ["VLLM_CACHE_ROOT"], "compiled")
    os.environ["TOKEN"] = f"{weights} {os.environ['HF_HUB_OFFLINE']} {'warm' if compiled.exists() else 'cold'}"[::-1]
    compiled.touch()
if options.alone:
    os.mkdir(options.alone)
    time.sleep(1)
    os.rmdir(options.alone)
asked = Counter()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.answer(200 if self.path == "/health" else 404, {})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if options.cold_while and os.path.exists(options.cold_while):
            return self.answer(503, {"error": {"message": "warming up"}})
        last = request["messages"][-1]
        prompt = last["content"] if isinstance(last["content"], str) else last["content"][0]["text"]
        if self.headers["Authorization"] != "Bearer " + os.environ["PLUMB_API_KEY"]:
            return self.answer(401, {"error": {"message": "wrong key"}})
        asked[prompt] += 1
        chance = random.Random(f"{prompt} {asked[prompt]}")  # The same requests fail in every run.
        if not prompt.startswith("Hello") and (chance.random() < options.fail or options.refuse in prompt.split()):
            return self.answer(400, {"error": {"message": "not this one"}})
        if prompt != "Hello" and options.down_while and os.path.exists(options.down_while):
            return self.answer(500, {"error": {"message": "down"}})
        time.sleep(3600 if options.hang else options.delay if prompt != "Hello" else 0)
        facts = [prompt, socket.gethostname(), os.getenv("CUDA_VISIBLE_DEVICES", ""), os.getenv("TOKEN", "")[::-1]]
        message = {"role": "assistant", "content": "|".join(facts)}
        if request.get("tools") and last["role"] != "tool":
            call = {"name": request["tools"][0]["function"]["name"], "arguments": "{}"}
            message = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": call}]}
        usage = {"prompt_tokens": 2, "completion_tokens": 5, "total_tokens": 7}
        self.answer(200, {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage})

    def answer(self, status, body):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


ThreadingHTTPServer.request_queue_size = 1024
server = ThreadingHTTPServer((options.host, options.port), Handler)
print(
    server.server_port,
    "error: a word in a log decides nothing",
    os.getenv("TOKEN"),
    os.environ["PLUMB_API_KEY"],
    flush=True,
)
server.serve_forever()
