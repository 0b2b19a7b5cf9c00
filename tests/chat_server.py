"""A stand-in for a model's server, on loopback. It chats, errs, stalls and refuses as it is told."""

import contextlib
import json
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def listed_moves(messages):
    return re.findall(r"^- `(.+?)`: ", messages[1]["content"], re.MULTILINE)


def chatty(messages):
    """A legal move that depends on the prompt alone, after some talk."""
    moves = listed_moves(messages)
    move = moves[zlib.crc32(messages[1]["content"].encode()) % len(moves)]
    return f"There are {len(moves)} moves, and 1 looks best.\n\n**Move:** `{move}`"


def completion(text, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 100, "completion_tokens": 7}
    return 200, {"model": "stand-in-1", "choices": [choice], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append((self.path, self.headers, body))
            number, server.waiting = len(server.requests), server.waiting + 1
            server.most_waiting = max(server.most_waiting, server.waiting)
        answer = server.behave(number, body["messages"]) or chatty(body["messages"])
        with server.lock:
            server.waiting -= 1
        status, content, *headers = completion(answer) if isinstance(answer, str) else answer
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        with contextlib.suppress(ConnectionError):  # the client has given up
            self.send_response(status)
            for header in [("Content-Type", "application/json"), ("Content-Length", len(data)), *headers]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


class ChatServer(ThreadingHTTPServer):
    """`behave(number, messages)` gives a reply's text, or a status, a body and headers, or None to play."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.behave = lambda number, messages: None
        self.requests, self.waiting, self.most_waiting, self.lock = [], 0, 0, threading.Lock()

    def spec(self, **options):
        options = {"model": "stand-in", "url": self.url} | options
        return "llm:" + ",".join(f"{name}={value}" for name, value in options.items())

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
