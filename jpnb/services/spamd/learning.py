"""The TELL command, which learns or forgets a message."""

import asyncio
import logging
import signal
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from multiprocessing import get_context
from os import getpid
from pathlib import Path

from jpnb._utils.labels import Label
from jpnb._utils.parallel import start_worker
from jpnb.classifier import Classifier, edit, load
from jpnb.errors import JpnbError
from jpnb.services.spamd.protocol import Refusal, Request, Status, response
from jpnb.services.verdict import describe_failure

logger = logging.getLogger(__name__)

IDLE_SECONDS = 60


class Learner:
    """Changes the model in a process of its own, which ends when it has been idle for a while.

    A change may wait for the model's lock, or tune the model again. Neither may delay a verdict.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._executor: Executor | None = None
        self._idle_timer: asyncio.TimerHandle | None = None
        self._turn = asyncio.Lock()
        classifier = load(path)
        # Learning nothing raises the error of a model that cannot learn.
        classifier.learn([], label_for(classifier, "spam"))

    async def tell(self, request: Request) -> bytes:
        """Return the response to TELL, once the model is saved."""
        sets, removes = ("local" in request.headers.get(name, "") for name in ("set", "remove"))
        message_class = request.headers.get("message-class") if sets else None
        if sets and removes:
            raise Refusal(Status.EX_PROTOCOL, "TELL cannot both set and remove a message.")
        if sets and message_class not in ("spam", "ham"):
            raise Refusal(Status.EX_PROTOCOL, "Message-class must be spam or ham.")
        # There is no remote database, so a request for that alone does nothing.
        if not (sets or removes) or not await self._update(request.message, message_class):
            return response({})
        logger.info(f"Learned a message as {message_class}." if sets else "Forgot a message.")
        return response({"DidSet" if sets else "DidRemove": "local"})

    async def _update(self, message: bytes, message_class: str | None) -> bool:
        loop = asyncio.get_running_loop()
        async with self._turn:
            if self._idle_timer:
                self._idle_timer.cancel()
            self._executor = self._executor or ProcessPoolExecutor(
                1, get_context("spawn"), start_learning_process, (getpid(),)
            )
            try:
                arguments = self.path, message, message_class
                return await loop.run_in_executor(self._executor, update_model, *arguments)
            except BrokenExecutor as error:
                self.stop_process()
                raise Refusal(Status.EX_TEMPFAIL, "The learning process was killed.") from error
            except Exception as error:
                logger.warning("A message was not learned. %s", describe_failure(error))
                raise Refusal(Status.EX_UNAVAILABLE, "The model was not changed.") from error
            finally:
                self._idle_timer = loop.call_later(IDLE_SECONDS, self.stop_process)

    def stop_process(self) -> None:
        if self._executor:
            self._executor.shutdown(wait=False)
            self._executor = None


def start_learning_process(server_id: int) -> None:
    start_worker(server_id)
    # systemd signals every process of a service, and the server waits for this one's work.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


def update_model(path: Path, message: bytes, message_class: str | None) -> bool:
    """Learn a message as "spam" or "ham", or forget it for None. Return whether that was news."""
    with edit(path) as classifier:
        if message_class is None:
            return classifier.forget(message).forgotten > 0
        return classifier.learn(message, label_for(classifier, message_class)).skipped == 0


def label_for(classifier: Classifier, message_class: str) -> Label:
    """Return the model's own name for spamc's "spam" or "ham"."""
    labels, spam_labels = classifier.state_.labels, classifier.state_.spam_labels
    if not spam_labels and len(labels) > 1:
        raise JpnbError("No label counts as spam. Name it with `jpnb adjust --spam-label`.")
    if message_class == "spam":
        fitting = spam_labels
    else:
        fitting = [label for label in labels if label not in spam_labels]
    if not fitting or message_class in fitting:
        return message_class
    if len(fitting) > 1:
        raise JpnbError(
            f"{message_class} could mean any of {fitting!r:.200}. Name one with `jpnb learn`."
        )
    return fitting[0]
