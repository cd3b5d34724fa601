"""Talking to one client, within limits of time and memory."""

import asyncio
import socket
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass

from jpnb.services.spamd import protocol
from jpnb.services.spamd.protocol import Refusal, Request, Status

BLOCK_BYTES = 1 << 16
SLOWEST_BYTES_PER_SECOND = 50_000
SMALL_MESSAGE_BYTES = 100_000
"""A message up to this size takes milliseconds, and is never refused for lack of memory."""
LINGER_SECONDS = 1


@dataclass
class MemoryBudget:
    """How many more bytes of messages the connections may hold between them."""

    free: int


class Connection:
    """A client's socket. It carries one request, and one response."""

    def __init__(self, client: socket.socket, timeout: float, budget: MemoryBudget) -> None:
        self.socket, self.timeout, self.budget = client, timeout, budget
        client.setblocking(False)
        self.received_bytes = self._held_bytes = 0
        self.is_reading = self._is_dismissed = False
        self._opened = time.monotonic()
        self._unread = b""
        self._loop = asyncio.get_running_loop()

    async def read_request(self) -> Request | None:
        """Return the request, or None if the client left without a word, as port checks do."""
        self._unread = await self._receive()
        if not self._unread:
            return None
        request = protocol.parse_request_line(await self._read_line())
        headers = {}
        while request.has_headers and (line := await self._read_line()):
            name, value = protocol.parse_header(line)
            headers[name] = value
        request = request._replace(headers=headers)
        if request.command in protocol.COMMANDS_WITHOUT_MESSAGE:
            return request
        return request._replace(message=await self._read_message(request))

    async def _read_line(self) -> bytes:
        while b"\n" not in self._unread and self.received_bytes <= protocol.HEAD_BYTES:
            block = await self._receive()
            if not block:
                raise Refusal(Status.EX_PROTOCOL, "The request ends before its headers do.")
            self._unread += block
        line, line_end, self._unread = self._unread.partition(b"\n")
        if not line_end or self.received_bytes - len(self._unread) > protocol.HEAD_BYTES:
            raise Refusal(Status.EX_PROTOCOL, "The request's headers are too long.")
        return line.removesuffix(b"\r")

    async def _read_message(self, request: Request) -> bytes:
        expected, is_compressed = request.content_length, request.is_compressed
        blocks, size = [], 0
        while expected is None or size < expected:
            block, self._unread = self._unread or await self._receive(), b""
            if not block:
                break
            blocks.append(block)
            size += len(block)
            self._hold(len(block), size)
        message = b"".join(blocks)
        # Some clients end the message with a line break that they do not count.
        if expected is not None and (size < expected or message[expected:].strip(b"\r\n")):
            raise Refusal(Status.EX_PROTOCOL, "The message does not have its Content-length.")
        return await self._decompress(message) if is_compressed else message[:expected]

    async def _decompress(self, data: bytes) -> bytes:
        decompressor, blocks, size = zlib.decompressobj(), [], 0
        # Deflate expands at most a thousandfold, so one step yields a few megabytes at most.
        step = 4096
        with suppress(zlib.error):
            for start in range(0, len(data), step):
                blocks.append(decompressor.decompress(data[start : start + step]))
                size += len(blocks[-1])
                self._hold(len(blocks[-1]), size)
                if decompressor.eof:
                    return b"".join(blocks)
                await asyncio.sleep(0)
        raise Refusal(Status.EX_DATAERR, "The compressed message is damaged.")

    def _hold(self, more_bytes: int, message_bytes: int) -> None:
        self._held_bytes += more_bytes
        self.budget.free -= more_bytes
        protocol.check_size(message_bytes)
        if self.budget.free < 0 and message_bytes > SMALL_MESSAGE_BYTES:
            raise Refusal(Status.EX_TEMPFAIL, "Too many large messages are in hand.")

    async def _receive(self) -> bytes:
        if self.received_bytes > SMALL_MESSAGE_BYTES:
            await asyncio.sleep(0)  # `sock_recv` lets no other task run while data keeps coming.
        deadline = self._opened + self._seconds_for(self.received_bytes)
        block = await self._read_block(min(self.timeout, deadline - time.monotonic()))
        if block is None:
            raise Refusal(Status.EX_TIMEOUT, "The request came too slowly.")
        self.received_bytes += len(block)
        return block

    async def _read_block(self, seconds: float) -> bytes | None:
        """Return the next bytes, b"" at the end of the stream, or None if none came in time."""
        self.is_reading = True
        try:
            async with asyncio.timeout(seconds):
                block = await self._loop.sock_recv(self.socket, BLOCK_BYTES)
        except TimeoutError:
            return None
        finally:
            self.is_reading = False
        return None if self._is_dismissed else block

    def dismiss(self) -> None:
        """Stop waiting for the client, as if its time had run out."""
        self._is_dismissed = True
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RD)

    def _seconds_for(self, byte_count: int) -> float:
        return self.timeout + byte_count / SLOWEST_BYTES_PER_SECOND

    async def send(self, response: bytes) -> None:
        """Raise TimeoutError if the client stops reading."""
        view, deadline = memoryview(response), time.monotonic() + self._seconds_for(len(response))
        for start in range(0, len(view), BLOCK_BYTES):
            if start:
                await asyncio.sleep(0)
            async with asyncio.timeout(min(self.timeout, deadline - time.monotonic())):
                await self._loop.sock_sendall(self.socket, view[start : start + BLOCK_BYTES])

    async def hang_up(self) -> None:
        """Discard what still comes for a moment: closing on it would destroy our response."""
        self.socket.shutdown(socket.SHUT_WR)
        deadline = time.monotonic() + LINGER_SECONDS
        while (seconds := deadline - time.monotonic()) > 0 and await self._read_block(seconds):
            await asyncio.sleep(0)

    def close(self) -> None:
        self.budget.free += self._held_bytes
        self.socket.close()
