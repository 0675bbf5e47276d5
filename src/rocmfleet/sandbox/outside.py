"""The stand-in servers as the controller reaches them, so that it too stays off the real ones."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from rocmfleet.mirror.hosts import Origin
from rocmfleet.sandbox import images
from rocmfleet.sandbox.guest.facts import PYTHON_INDEX
from rocmfleet.sandbox.tools import Say


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def stand_in_origin(say: Say) -> Iterator[Origin]:
    with serving(images.world(say) / "www") as address:
        yield Origin(address, ("--isolated", f"--index-url {address}/{PYTHON_INDEX}/simple"))
