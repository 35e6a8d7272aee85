"""An OpenAI-compatible server that echoes the prompt, and says whether the archive was being recorded."""

import argparse
import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("host")
parser.add_argument("port", type=int)
parser.add_argument("--refuse", help="while recording, refuse prompts that have this word")
parser.add_argument("--hang", help="while recording, never answer prompts that have this word")
parser.add_argument("--cut", help="while recording, cut the answers to prompts that have this word")
options = parser.parse_args()
recording = Path(__file__).with_name("recording").exists()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(200, {})

    def do_POST(self):
        content = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"][-1]["content"]
        prompt = content if isinstance(content, str) else content[0]["text"]
        if recording and options.refuse in prompt.split():
            return self.answer(400, {"error": {"message": "not this one"}})
        if recording and options.hang in prompt.split():
            time.sleep(3600)
        message = {"role": "assistant", "content": f"{prompt} {'then' if recording else 'now'}"}
        usage = {"prompt_tokens": 2, "completion_tokens": 3, "total_tokens": 5}
        reason = "length" if recording and options.cut in prompt.split() else "stop"
        self.answer(200, {"choices": [{"index": 0, "message": message, "finish_reason": reason}], "usage": usage})

    def answer(self, status, body):
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


ThreadingHTTPServer.request_queue_size = 64
ThreadingHTTPServer((options.host, options.port), Handler).serve_forever()
