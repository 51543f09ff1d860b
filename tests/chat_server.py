"""An OpenAI-compatible server on loopback, for slow, broken and odd answers."""

import json
import threading

from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server


def completion(content, **usage):
    body = {"choices": [{"message": {"content": content}}], "usage": usage or None}
    return Response(json.dumps(body), content_type="application/json")


def answer(command, say=""):
    text = json.dumps({"command": command, "say": say})
    return completion(text, prompt_tokens=120, completion_tokens=9)


def parrot(body):
    """Passes the player's words on, unless they are a question."""
    said = body["messages"][-1]["content"].rpartition("Player: ")[2]
    return answer(None if said.endswith("?") else said, f"You said {said}")


class _Quiet(WSGIRequestHandler):
    def log(self, *arguments):
        pass


class ChatServer:
    """Gives its `answers` in turn, then repeats the last. A function gets the request's body."""

    def __init__(self):
        self.answers, self.requests = [parrot], []
        self.released = threading.Event()
        app = Request.application(lambda request: self._answer(request))
        self._server = make_server("127.0.0.1", 0, app, threaded=True, request_handler=_Quiet)
        self.url = f"http://127.0.0.1:{self._server.port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def held(self, body):
        """An answer that comes only when `released` is set."""
        self.released.wait()
        return parrot(body)

    def file(self, path, **keys):
        """Write an executor file for this server."""
        keys = {"url": self.url, "model": "small", **keys}
        path.write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in keys.items()))
        return path

    def stop(self):
        self.released.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request):
        body = request.json
        self.requests.append(request)
        given = self.answers[min(len(self.requests), len(self.answers)) - 1]
        return given if isinstance(given, Response) else given(body)
