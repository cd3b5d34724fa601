"""The server: one event loop for all clients, with threads for large messages."""

import asyncio
import logging
import resource
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from jpnb import limits
from jpnb.services.live_model import LiveModel
from jpnb.services.spamd.connection import SMALL_MESSAGE_BYTES, Connection, MemoryBudget
from jpnb.services.spamd.learning import Learner
from jpnb.services.spamd.protocol import PONG, Refusal, Request, Status
from jpnb.services.spamd.scanning import scan
from jpnb.services.verdict import describe_failure
from jpnb.text.tokenizer import REMEMBERED

logger = logging.getLogger(__name__)

MOST_CLIENTS = 1000
# For the model, the dictionaries, imports and the learning process.
RESERVED_FILES = 64
BYTES_IN_HAND = 3 * limits.MESSAGE_BYTES
LARGE_MESSAGE_THREADS = 8
SILENCE_AT_SHUTDOWN_SECONDS = 2
# Caches sized for training would take weeks of mail to fill, and look like a leak.
REMEMBERED_WORDS, REMEMBERED_SENTENCES = 30_000, 5_000


class Server:
    """Answers spamd's clients from a model file.

    Parameters
    ----------
    model_file : Path
        It is loaded again whenever it changes.
    allow_learn : bool
        Whether clients may change the model with TELL.
    timeout : float
        For how many seconds a client may be silent.
    """

    def __init__(self, model_file: Path, *, allow_learn: bool, timeout: float) -> None:
        REMEMBERED.words, REMEMBERED.sentences = REMEMBERED_WORDS, REMEMBERED_SENTENCES
        self.model = LiveModel(model_file)
        self.learner = Learner(model_file) if allow_learn else None
        self.timeout = timeout
        self._budget = MemoryBudget(BYTES_IN_HAND)
        self._threads = ThreadPoolExecutor(LARGE_MESSAGE_THREADS)
        self._most_clients = client_limit()
        self._clients: dict[Connection, asyncio.Task[None]] = {}  # The oldest is first.
        self._listener: socket.socket | None = None
        self._is_full = False

    async def serve(self, listener: socket.socket) -> None:
        """Answer until SIGTERM or SIGINT, and then finish the requests in hand."""
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, stop.set)
        # Scripts written for spamd send this to make it reload.
        loop.add_signal_handler(signal.SIGHUP, self.model.current)
        self._listener = listener
        listener.setblocking(False)
        loop.add_reader(listener, self._accept, listener)
        logger.info("Serving %s on %s.", self.model.path, address_of(listener))
        await stop.wait()

        self._listener = None
        loop.remove_reader(listener)
        while self._accept(listener):
            pass
        listener.close()
        loop.call_later(SILENCE_AT_SHUTDOWN_SECONDS, self._dismiss_silent_clients)
        await asyncio.gather(*self._clients.values())
        self._threads.shutdown()
        if self.learner:
            self.learner.stop_process()
        logger.info("Stopped.")

    def _accept(self, listener: socket.socket) -> bool:
        """Take one waiting client, and return whether that was done."""
        if len(self._clients) >= self._most_clients:
            # Clients that sit on their connections must not shut out those with mail.
            self._is_full = True
            asyncio.get_running_loop().remove_reader(listener)
            if slowest := next((each for each in self._clients if each.is_reading), None):
                slowest.dismiss()
            return False
        try:
            client, _ = listener.accept()
        except OSError:
            return False
        connection = Connection(client, self.timeout, self._budget)
        self._clients[connection] = asyncio.create_task(self._serve_client(connection))
        return True

    def _dismiss_silent_clients(self) -> None:
        for connection in self._clients:
            if not connection.received_bytes:
                connection.dismiss()

    async def _serve_client(self, connection: Connection) -> None:
        try:
            try:
                if request := await connection.read_request():
                    await connection.send(await self._answer(request))
            except Refusal as refusal:
                logger.warning("Refused a client. %s", refusal.reason)
                await connection.send(refusal.response())
            await connection.hang_up()
        except OSError:
            logger.debug("A client left, or stopped reading.")
        except Exception as error:
            logger.error("A client got no answer. %s", describe_failure(error))
        finally:
            connection.close()
            del self._clients[connection]
            if self._is_full and self._listener:
                self._is_full = False
                asyncio.get_running_loop().add_reader(self._listener, self._accept, self._listener)

    async def _answer(self, request: Request) -> bytes:
        if request.command == "PING":
            return PONG
        if request.command == "SKIP":
            return b""
        if request.command == "TELL":
            if self.learner is None:
                raise Refusal(Status.EX_NOPERM, "TELL needs `jpnb serve --allow-learn`.")
            return await self.learner.tell(request)
        classifier = self.model.current()
        # Handing a small message to a thread would take about as long as classifying it.
        if len(request.message) <= SMALL_MESSAGE_BYTES:
            return scan(classifier, request)
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, scan, classifier, request)


def client_limit() -> int:
    """How many connections may be open, so that the process never runs out of files."""
    files, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if files == resource.RLIM_INFINITY:
        return MOST_CLIENTS
    return min(max(files - RESERVED_FILES, 1), MOST_CLIENTS)


def address_of(listener: socket.socket) -> str:
    address = listener.getsockname()
    return address if isinstance(address, str) else f"{address[0]} port {address[1]}"
