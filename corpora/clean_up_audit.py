"""List every change that clean-up makes to a corpus, rule by rule, so that a reader can judge them.

example: python corpora/clean_up_audit.py ldcc-20140209.tar.gz --rule "stretched vowels"
"""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import jpnb
from jpnb.text.characters import plain
from jpnb.text.clean import RULES, UNUSUAL, fold, lower
from jpnb.text.mail_text import counted_text

FOLDING = "plain characters"


class Change(NamedTuple):
    rule: str
    before: str
    after: str


def changes_of(text: str, context: int) -> Iterator[Change]:
    """Yield each change, with this many characters on each side. Letter case is not listed."""
    text = lower(text)
    for character in UNUSUAL.findall(text):
        if plain(character) != character:
            yield Change(FOLDING, character, plain(character))
    text, unusual = fold(text)
    for rule in RULES:
        if rule.applies(text, unusual):
            for match in rule.pattern.finditer(text):
                if (replacement := rule.replace(match)) != match[0]:
                    left = text[max(match.start() - context, 0) : match.start()]
                    right = text[match.end() : match.end() + context]
                    yield Change(rule.name, left + match[0] + right, left + replacement + right)
            text = rule.pattern.sub(rule.replace, text)


def count_changes(texts: Iterable[str], context: int) -> Counter[Change]:
    return Counter(change for text in texts for change in changes_of(text, context))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", help="anything that jpnb reads")
    names = [FOLDING, *(rule.name for rule in RULES)]
    parser.add_argument("--rule", nargs="+", choices=names, default=names, help="list only these")
    parser.add_argument("--context", type=int, default=5, help="characters shown on each side")
    options = parser.parse_args()
    texts = (counted_text(each.content) for each in jpnb.read_documents(options.source))
    changes = count_changes(texts, options.context)
    print("rule\ttimes\tbefore\tafter")
    for name in options.rule:
        for (rule, before, after), times in changes.most_common():
            if rule == name:
                print(f"{rule}\t{times}\t{before!r}\t{after!r}")


if __name__ == "__main__":
    main()
