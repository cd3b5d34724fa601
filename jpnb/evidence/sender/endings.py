"""What a domain's ending says of its owner, before and after the user's mail has had its say."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from jpnb._utils.patterns import lazy_pattern
from jpnb.mail.senders.domains import ending_of, is_ip_address, label_of

# The registry checks who the owner is, and mostly allows one name each: nobody throws these away.
VETTED = lazy_pattern(r"(?:co|or|ne|ac|ad|ed|go|lg)\.jp|(?:gov|edu|mil|ac)(?:\.[a-z]{2})?")
# Sold for next to nothing, and common in phishing.
CHEAP = lazy_pattern(
    r"(?:com\.|net\.)?cn|top|xyz|icu|buzz|vip|cc|pw|tk|ml|ga|cf|gq|cfd|sbs|cyou|bond|monster|rest"
    r"|club|site|online|space|website|fun|win|bid|loan|ltd|wang|ren|ink|click|quest|lol"
)
ORDINARY = lazy_pattern(
    r"com|net|org|dev|app|int|example|test|invalid|(?:co\.|com\.|org\.)?[a-z]{2}"
)
# Anyone can have an address here, so the sender is the address and not the domain.
MAILBOX_PROVIDER = lazy_pattern(
    r"(?:gmail|googlemail|ymail|icloud|me|mac|msn|aol|qq|foxmail|163|126|naver|protonmail|zoho|gmx"
    r"|fastmail|mail|nifty|au)\.com|(?:outlook|hotmail|live|yahoo)\.(?:com|jp|co\.jp|ne\.jp|co\.uk)"
    r"|(?:docomo|ezweb|softbank|ymobile|ocn|biglobe|so-net|dion|nifty|ybb|zaq|eonet|goo|dti)\.ne\.jp"
    r"|(?:plala|asahi-net)\.or\.jp|(?:softbank|uqmobile|rakumail|mineo|auone)\.jp|proton\.me"
    r"|excite\.co\.jp"
)
# Footers link to these, and nobody can put up a login page of their own there.
FOOTER_SITE = lazy_pattern(
    r"(?:twitter|x|facebook|instagram|youtube|tiktok|linkedin|pinterest|apple|adobe)\.com"
    r"|youtu\.be|line\.me|lin\.ee|japanpost\.jp|w3\.org|wikipedia\.org"
)
# These send the reader on to wherever the link's author likes.
REDIRECTOR = lazy_pattern(
    r"bit\.ly|t\.co|t\.ly|goo\.gl|is\.gd|ow\.ly|cutt\.ly|rb\.gy|x\.gd|tinyurl\.com|sendgrid\.net"
)
# Businesses rent these for mailings, apps, shops, surveys, meetings and help desks. Spam can too,
# so a link to one speaks neither way, even under the business's name or behind its address.
SERVICE = lazy_pattern(
    r"(?:clicks?|ct|tra?c?k|tracking|links?|e?mail|url)\d*\..*\.(?:com|net)"
    r"|(?:.*\.)?(?:sendgrid\.net|awstrack\.me|rs6\.net|onelink\.me|(?:app|page)\.link|adj\.st"
    r"|base\.shop|thebase\.in|square\.site|forms\.gle|goo\.gl|amzn\.(?:to|asia)|zoom\.us"
    r"|(?:list-manage|hubspotlinks|mandrillapp|adjust|myshopify|stripe|google|office|sharepoint"
    r"|surveymonkey|typeform|qualtrics|zendesk|custhelp|cybozu|slack|github|note|peatix)\.com)"
)

# The log-odds of spam that an ending starts with.
VETTED_RISK, JAPANESE_RISK, UNUSUAL_RISK, CHEAP_RISK = -1.0, -0.5, 1.5, 2.5
# How many domains that start is worth, and how far the user's spam can raise it.
PRIOR_DOMAINS, MOST_RISE, LEAST_RISK = 20, 1.0, -1.0


def is_vetted(domain: str) -> bool:
    """Tell whether a registered domain has an ending whose registry checks the owner."""
    return bool(VETTED.fullmatch(ending_of(domain)))


def is_harmless(domain: str) -> bool:
    """Tell whether a link to a registered domain is of no use to a phisher."""
    return is_vetted(domain) or bool(FOOTER_SITE.fullmatch(domain))


def is_disposable(domain: str) -> bool:
    """Tell whether a registered domain looks bought to be thrown away."""
    return prior_risk(ending_of(domain)) >= CHEAP_RISK or looks_random(domain)


def is_mailbox_provider(domain: str) -> bool:
    """Tell whether strangers share a registered domain, as they do gmail.com."""
    return bool(MAILBOX_PROVIDER.fullmatch(domain))


def prior_risk(ending: str) -> float:
    """Return the log-odds of spam for an ending that the user's mail has not shown."""
    if VETTED.fullmatch(ending):
        return VETTED_RISK
    if ending.rpartition(".")[2] == "jp":
        return JAPANESE_RISK
    if CHEAP.fullmatch(ending):
        return CHEAP_RISK
    # What is left is a new top-level domain, or a hosting service that gives names away.
    return 0.0 if ORDINARY.fullmatch(ending) else UNUSUAL_RISK


def learn_risks(ham_domains: Iterable[str], spam_domains: Iterable[str]) -> dict[str, float]:
    """Return each ending's log-odds of spam. Domains are counted, as one may send thousands."""
    ham, spam = (
        Counter(ending_of(domain) for domain in domains if not is_ip_address(domain))
        for domains in (ham_domains, spam_domains)
    )
    if not ham or not spam:
        return {}
    # Both sides are scaled to the smaller, so that an ending's risk does not follow their sizes.
    size = min(ham.total(), spam.total())
    risks = {}
    for ending in sorted(ham | spam):
        prior = prior_risk(ending)
        spam_share = 1 / (1 + math.exp(-prior))
        for_spam = size * spam[ending] / spam.total() + PRIOR_DOMAINS * spam_share
        for_ham = size * ham[ending] / ham.total() + PRIOR_DOMAINS * (1 - spam_share)
        # Spam forges the best endings, and an inbox may just lack the ordinary ones so far.
        is_everyday = prior < 0 or ending in ("com", "net", "org")
        highest = prior + (MOST_RISE / 2 if is_everyday else MOST_RISE)
        risks[ending] = round(min(max(math.log(for_spam / for_ham), LEAST_RISK), highest), 1)
    return risks


def is_wordlike(domain: str) -> bool:
    """Tell whether a label reads as words or initials. A doubtful one is not this, nor random."""
    parts = label_of(domain).split("-")
    is_odd = any(len(part) > 5 and re.search(r"[b-df-hj-np-tv-xz]{4}", part) for part in parts)
    return not (is_odd or re.search(r"[a-z]\d+[a-z]|\d[a-z]+\d", label_of(domain)))


def looks_random(domain: str) -> bool:
    """Tell whether a domain's label looks drawn by a program, like `xqzvbt` or `k3x9d2`."""
    label = label_of(domain)
    if is_vetted(domain) or label.startswith("xn--") or is_ip_address(domain):
        return False
    return bool(re.search(r"[b-df-hj-np-tv-xz]{5}|[a-z]\d+[a-z]+\d|\d[a-z]+\d+[a-z]", label))
