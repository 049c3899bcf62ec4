"""The write lock: a document that its holder keeps renewing, so that a dead holder's lock runs out."""

import contextlib
import os
import socket
import threading
import time
from collections.abc import Iterator

from xref.errors import Unavailable
from xref.store.engine import Locked
from xref.store.opensearch.connection import Connection, Json, sequence_of

LOCKS_INDEX = "xref-locks"
_LEASE_SECONDS, _RENEW_SECONDS = 60.0, 10.0


class Lease:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._address = f"/{LOCKS_INDEX}/_doc/{connection.alias}"
        self.author = os.urandom(8).hex()
        self._turn = threading.Lock()
        self._released = threading.Event()
        if connection.ask("GET", f"/{LOCKS_INDEX}/_alias", tolerate=(404,)) is None:
            settings = {"number_of_shards": 1, "auto_expand_replicas": "0-2"}
            layout = {"settings": settings, "mappings": {"enabled": False}}
            connection.ask(
                "PUT", f"/{LOCKS_INDEX}", layout, tolerate=(400,)
            )  # Another may just have made it.
        self._condition: Json = {"op_type": "create"}
        if not self._write():
            held = connection.ask("GET", self._address, tolerate=(404,))
            if held is None or _is_abandoned(held["_source"]):
                self._condition = sequence_of(held) if held else self._condition
            if not self._write():
                raise Locked(
                    f"another xref is writing to {connection.alias}; wait for it, or stop it"
                    f" (the lock of one that died runs out in {_LEASE_SECONDS:.0f} s)"
                )
        threading.Thread(target=self._keep_renewing, daemon=True).start()

    def renew(self) -> None:
        """Raises if the lock has passed to another writer."""
        with self._turn:
            if self._released.is_set() or not self._write():
                raise Locked(
                    f"the lock on {self._connection.alias} has passed to another xref; try again later"
                )

    def release(self) -> None:
        with self._turn, contextlib.suppress(Unavailable):  # If the engine is down, the lock runs out.
            if not self._released.is_set():
                self._released.set()
                self._connection.ask(
                    "DELETE", self._address, tolerate=(404, 409), patient=False, **self._condition
                )

    @contextlib.contextmanager
    def released_on_error(self) -> Iterator["Lease"]:
        try:
            yield self
        except BaseException:
            self.release()
            raise

    def _write(self) -> bool:
        holder = {"host": socket.gethostname(), "pid": os.getpid(), "until": time.time() + _LEASE_SECONDS}
        condition = self._connection.put_if(self._address, holder, self._condition, self.author)
        self._condition = condition or self._condition
        return condition is not None

    def _keep_renewing(self) -> None:
        while not self._released.wait(_RENEW_SECONDS):
            with contextlib.suppress(
                Unavailable
            ):  # The writer's next step meets the same failure, and reports it.
                self.renew()


def _is_abandoned(holder: Json) -> bool:
    if holder["until"] < time.time():
        return True
    if holder["host"] != socket.gethostname() or os.name != "posix":
        return False
    try:
        os.kill(holder["pid"], 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
