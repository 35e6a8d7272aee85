"""An OpenAI-compatible server that records every request. `script.json` says how it answers.

    answers   for a prompt that holds <<KEY>>: the replies in turn, of which the last repeats. A reply is the text,
              or an object with any of `content`, `finish_reason`, `status`, `error` and `sleep`
    down      while this file exists, all but health checks get status 500
    sleep     the seconds that each answer takes
    slow      while this file exists, each answer takes three seconds
    sick      the first server to get three prompts gives this reply to everything, until it is started again
    random    as in vLLM, the n-th answer follows from --seed, n and the prompt

Any other prompt gets an answer that follows from the prompt alone, in the format that it asks for.
"""

import argparse
import hashlib
import json
import os
import re
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAYAAADED76LAAAAFUlEQVR4nGNkZGJmYcADmPBJDh8FABN6ABrSLbYNAAAAAElFTkSuQmCC"


def instance(schema, root, word):
    if "$ref" in schema:
        return instance(root["$defs"][schema["$ref"].rpartition("/")[2]], root, word)
    if "enum" in schema:
        return schema["enum"][int(word, 16) % len(schema["enum"])]
    if "anyOf" in schema:
        return instance(schema["anyOf"][0], root, word)
    if schema["type"] == "object":
        return {name: instance(each, root, word) for name, each in schema["properties"].items()}
    if schema["type"] == "array":
        return [instance(schema["items"], root, word)]
    return {"integer": int(word[:4], 16), "number": 0.5, "boolean": True, "string": f"w{word}"}[schema["type"]]


def plain_answer(prompt, salt):
    word = hashlib.sha256(f"{salt}{prompt}".encode(errors="replace")).hexdigest()[:40]
    if schema := re.search(r"<response_schema>\n(.*)\n</response_schema>", prompt):
        return f"```json\n{json.dumps(instance(json.loads(schema[1]), json.loads(schema[1]), word))}\n```"
    if "must be code written in python" in prompt:
        return f"```python\n{'x = 1' if word < '8' else 'print(undefined)'}\n```"
    return f"an answer, {word}"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.send(200 if self.path in ("/health", "/v1/models") else 404, {})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        content = request["messages"][-1]["content"] if "messages" in request else request.get("prompt", "")
        prompt = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
        is_health_check = prompt.startswith("Hello") or request.get("input") in ("Hello", ["Hello!"])
        reply = self.server.sickness or ({"content": "Hello"} if is_health_check else self.server.reply(prompt))
        usage = {"prompt_tokens": len(prompt), "completion_tokens": len(str(reply.get("content")))}
        status = reply.get("status", 200)
        if not is_health_check:
            self.server.record({"request": request, "prompt": prompt, "usage": usage if status == 200 else {}})
        time.sleep(reply.get("sleep", self.server.script.get("sleep", 0)))
        if status != 200 or "error" in reply:
            self.send(status, {"error": {"message": reply.get("error", "no")}, "usage": usage})
        elif self.path.endswith("/embeddings"):
            self.send(200, {"data": [{"embedding": [0.5, len(each)]} for each in request["input"]], "usage": usage})
        elif self.path.endswith("/generations"):
            self.send(200, {"data": [{"b64_json": PIXEL}], "usage": usage})
        else:
            message = {"role": "assistant", "content": reply.get("content"), "reasoning": "thinking"}
            choice = {"index": 0, "message": message, "finish_reason": reply.get("finish_reason", "stop")}
            self.send(200, {"choices": [choice], "usage": usage})

    def send(self, status, body):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 1024

    def __init__(self, folder, port=0, seed=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.folder, self.seed = Path(folder), seed
        self.script = json.loads((self.folder / "script.json").read_text())
        self.asked = Counter()
        self.sickness = None
        self.lock = threading.Lock()

    def reply(self, prompt):
        if "down" in self.script and (self.folder / self.script["down"]).exists():
            return {"status": 500, "error": "CUDA out of memory"}
        if "slow" in self.script and (self.folder / self.script["slow"]).exists():
            time.sleep(3)
        key = next(iter(re.findall("<<(.*?)>>", prompt)), None)
        with self.lock:
            self.asked[key] += 1
            turn = self.asked[key]
        if "sick" in self.script and self.asked.total() >= 3:
            with suppress(FileExistsError):
                (self.folder / "sick").mkdir()
                self.sickness = self.script["sick"]
        if turns := self.script.get("answers", {}).get(key):
            reply = turns[min(turn, len(turns)) - 1]
            return {"content": reply} if isinstance(reply, str) else reply
        return {"content": plain_answer(prompt, f"{self.seed} {turn}" if self.script.get("random") else "")}

    def record(self, entry):
        with self.lock, (self.folder / f"requests-{os.getpid()}.jsonl").open("a") as file:
            print(json.dumps(entry), file=file)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--log-folder", dest="folder", required=True)
    parser.add_argument("port", type=int)
    parser.add_argument("--seed", type=int, default=0)
    Server(**vars(parser.parse_args())).serve_forever()
