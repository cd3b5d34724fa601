"""`Authentication-Results` headers (RFC 8601): did the message come from the domain in From?

Anyone can write such a header, so this module only reports what each server claims.
Which server to believe is decided in `jpnb.evidence.sender`.
"""

from typing import Literal, NamedTuple

from jpnb._utils.patterns import lazy_pattern
from jpnb.mail.message import Mail
from jpnb.mail.senders.domains import registered_domain

Verdict = Literal["pass", "fail", "doubt", "none"]
"""A "fail" is DMARC's. A "doubt" is a failure of SPF, for a domain that has no DMARC policy."""

# Microsoft's servers leave their name out. This is the one that they sign ARC headers with.
MICROSOFT = "mx.microsoft.com"
METHODS = ("dmarc", "dkim", "spf")
# The user's server writes the topmost few, in a few hundred characters each.
MOST_HEADERS, MOST_SERVERS, LONGEST_HEADER = 12, 3, 8000

_QUOTED = r'"(?:\\.|[^"\\])*+"?'
_PIECE = lazy_pattern(r'\\.|[()"]|[^()"\\]+')
_CLAUSE = lazy_pattern(rf'(?=[^\s;])(?:{_QUOTED}|[^;"])++')
_PAIR = lazy_pattern(rf'(?<!\S)([\w.-]++)(?:\s*+/\s*+\d++)?\s*+=\s*+((?:{_QUOTED}|[^\s"])*+)')
_FORWARDING_ADDRESS = lazy_pattern(r"srs[01][=+-]|\+(?:srs|caf_)=")


class Result(NamedTuple):
    """One method's outcome, such as `dkim=pass header.d=example.jp`."""

    method: str
    outcome: str
    properties: dict[str, str]

    def domain(self, *names: str) -> str:
        """Return the registered domain in the first of these properties that is there."""
        value = next((self.properties[name] for name in names if name in self.properties), "")
        return registered_domain(value.rpartition("@")[2].strip("<>."))


class Report(NamedTuple):
    """One header."""

    server: str
    results: list[Result]


def parse_report(value: str) -> Report:
    """Parse one header's value, in lower case. What cannot be understood is skipped.

    >>> parse_report("mx.example.jp 1; dmarc=fail (p=none; sp=none) header.from=example.com")
    Report(server='mx.example.jp', results=[Result(method='dmarc', outcome='fail', \
properties={'header.from': 'example.com'})])
    """
    clauses = _CLAUSE.findall(_without_comments(value[:LONGEST_HEADER].lower()))
    if not clauses:
        return Report("", [])
    server = MICROSOFT if "=" in clauses[0] else clauses[0].split()[0].strip('".')[:100]
    results = []
    for clause in clauses:
        if pairs := [(name, text.replace('"', "")) for name, text in _PAIR.findall(clause)]:
            (method, outcome), *properties = pairs
            # Reversed, so that the first of two properties with one name counts.
            results.append(Result(method, outcome, dict(reversed(properties))))
    return Report(server, results)


def _without_comments(value: str) -> str:
    """Replace comments with spaces. They nest, and may quote whatever the sender wrote."""
    kept, depth, in_quotes = [], 0, False
    for piece in _PIECE.findall(value):
        if piece == "(" and not in_quotes:
            depth += 1
        elif piece == ")" and depth:
            depth -= 1
            kept.append(" ")
        elif not depth:
            in_quotes ^= piece == '"'
            kept.append(piece)
    return "".join(kept)


def reports_of(mail: Mail) -> list[Report]:
    """Return the headers that speak of SPF, DKIM or DMARC or that say "none", topmost first."""
    reports = map(parse_report, mail.get_all("authentication-results")[:MOST_HEADERS])
    return [
        report
        for report in reports
        if not report.results or any(result.method in METHODS for result in report.results)
    ]


def verdicts(reports: list[Report], domain: str) -> dict[str, Verdict]:
    """Return each server's verdict on the sender's registered domain, topmost first.

    A server may write a header for each method, and a sender may forge more of them below those.
    So only a server's topmost header can give a pass, while the others can still give a failure.
    """
    found: dict[str, Verdict] = {}
    settled = set()
    for server, results in reports:
        verdict = _verdict(results, domain)
        above = found.setdefault(server, verdict)
        is_worse = verdict == "fail" or (above, verdict) == ("none", "doubt")
        if is_worse and server not in settled:
            found[server] = verdict
        if found[server] != "none" and any(result.method == "dmarc" for result in results):
            settled.add(server)
    return dict(list(found.items())[:MOST_SERVERS])


def _verdict(results: list[Result], domain: str) -> Verdict:
    outcomes = {(result.method, result.outcome) for result in results}
    if ("dmarc", "fail") in outcomes:
        return "fail"
    if any(_vouches_for(result, domain) for result in results):
        return "pass"
    if outcomes & {("spf", "fail"), ("spf", "softfail"), ("compauth", "fail")}:
        return "doubt"
    return "none"


def _vouches_for(result: Result, domain: str) -> bool:
    """Tell whether a result is a pass that is aligned, in DMARC's relaxed sense, with `domain`."""
    if not domain or result.outcome not in ("pass", "bestguesspass"):
        return False
    if result.method == "dmarc":
        return result.domain("header.from") in ("", domain)
    if result.method == "dkim":
        return result.domain("header.d", "header.i") == domain
    return result.method == "spf" and result.domain("smtp.mailfrom") == domain


def shows_forwarding(reports: list[Report]) -> bool:
    """Tell whether the topmost server saw an ARC chain or a forwarder's envelope address."""
    return any(
        (result.method, result.outcome) == ("arc", "pass")
        or is_forwarding_address(result.properties.get("smtp.mailfrom", ""))
        for report in reports
        if report.server == reports[0].server
        for result in report.results
    )


def is_forwarding_address(address: str) -> bool:
    """Tell whether an envelope address was rewritten, by SRS or by Gmail's forwarding."""
    return bool(_FORWARDING_ADDRESS.search(address.lower()))
