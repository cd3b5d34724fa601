"""The answers to the commands that ask for a verdict."""

import logging
import re

from jpnb.classifier import Classifier
from jpnb.mail.stamp import stamp
from jpnb.services.spamd.protocol import Request, response
from jpnb.services.verdict import (
    FAILED,
    REQUIRED_SCORE,
    Outcome,
    Verdict,
    classify_message,
    describe_failure,
)

logger = logging.getLogger(__name__)

REPORTED_TERMS = 8
# spamc has room for 16 KB more than the message, and a term can be very long.
REPORTED_TERM_CHARACTERS = 160


def scan(classifier: Classifier, request: Request) -> bytes:
    """Return the response to CHECK, SYMBOLS, REPORT, REPORT_IFSPAM, PROCESS or HEADERS."""
    command = request.command
    try:
        verdict = classify_message(classifier, request.message)
    except Exception as error:
        logger.warning("A message was not classified. %s", describe_failure(error))
        verdict = FAILED
    logger.debug("%s, %d bytes: %s", command, len(request.message), verdict.header)

    is_spam = verdict.outcome is Outcome.SPAM
    spam = {"Spam": f"{is_spam} ; {verdict.score:.1f} / {REQUIRED_SCORE:.1f}"}
    if command == "CHECK":
        return response(spam)
    body = response_body(classifier, request, verdict)
    length = {"Content-length": len(body)}
    if request.version >= (1, 3):
        return response({**length, **spam}, body)
    # Earlier clients take one header only. Exim is one: it fails on a report that has a length.
    if command in ("PROCESS", "HEADERS"):
        return response(length, body)
    return response(spam, body + b"\r\n")


def response_body(classifier: Classifier, request: Request, verdict: Verdict) -> bytes:
    if request.command == "PROCESS":
        return with_headers(request.message, verdict)
    if request.command == "HEADERS":
        return with_headers(header_block(request.message), verdict)
    if request.command == "SYMBOLS":
        return symbol(verdict).encode()
    if request.command == "REPORT_IFSPAM" and verdict.outcome is not Outcome.SPAM:
        return b""
    # Exim, which speaks version 1.2, copies the report into headers, logs and bounces.
    if request.version < (1, 3):
        return verdict.header.encode()
    lines = [verdict.header]
    if verdict.outcome is not Outcome.ERROR and len(classifier.state_.labels) > 1:
        lines += evidence_lines(classifier, request.message)
    return "".join(f"{line}\n" for line in lines).encode()


def symbol(verdict: Verdict) -> str:
    return f"JPNB_{verdict.outcome.name}"


def with_headers(message: bytes, verdict: Verdict) -> bytes:
    """Add our header, and the two that spamass-milter and recipes for SpamAssassin look for."""
    is_spam = verdict.outcome is Outcome.SPAM
    status = (
        f"{'Yes' if is_spam else 'No'}, score={verdict.score:.1f} required={REQUIRED_SCORE:.1f} "
        f"tests={symbol(verdict)}"
    )
    others = {"X-Spam-Flag": "YES" if is_spam else None, "X-Spam-Status": status}
    return stamp(message, verdict.header, others)


def header_block(message: bytes) -> bytes:
    """Cut where spamc does, since it appends the rest from its own copy."""
    empty_line = re.search(rb"\r\n\r\n|\n\n", message)
    return message[: empty_line.end()] if empty_line else message


def evidence_lines(classifier: Classifier, message: bytes) -> list[str]:
    """The terms that count most for the best label, and against it."""
    explanation = classifier.explain(message)
    sides = (
        (explanation.label, explanation.supporting(REPORTED_TERMS)),
        (explanation.rival, explanation.opposing(REPORTED_TERMS)),
    )
    lines = []
    for label, terms in sides:
        if terms:
            lines += ["", f"for {printable(label)}:"]
            lines += [f"{abs(each.contribution):6.2f}  {printable(each.term)}" for each in terms]
    return lines


def printable(value: object) -> str:
    text = str(value)[:REPORTED_TERM_CHARACTERS]
    return "".join(character if character.isprintable() else " " for character in text)
