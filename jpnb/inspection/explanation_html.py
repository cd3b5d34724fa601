"""An explanation as HTML, for notebooks."""

from html import escape

from jpnb.inspection.explanation import SHADES, Evidence, Explanation

FOR, AGAINST = "0,114,178", "213,94,0"
SHOWN_TERMS = 10
SHOWN_CHARACTERS = 20_000


def inert(value: object) -> str:
    # Notebooks hand text between dollar signs to MathJax, unless a tag parts them.
    return escape(str(value)).replace("$", "<span>$</span>")


def tinted(text: str, shade: int) -> str:
    if not shade:
        return inert(text)
    colour = f"rgba({FOR if shade > 0 else AGAINST},{0.5 * abs(shade) / SHADES:.2f})"
    return f'<span style="background:{colour}">{inert(text)}</span>'


def term_table(title: str, terms: list[Evidence]) -> str:
    rows = "".join(
        f'<tr><td style="text-align:left">{inert(each.phrase)}</td>'
        f"<td>{inert(each.term if each.spans else each.kind)}</td>"
        f"<td>{each.contribution:+.2f}</td><td>{each.count}</td>"
        f"<td>{' : '.join(map(str, each.documents.values()))}</td></tr>"
        for each in terms
    )
    headings = "".join(
        f"<th>{each}</th>" for each in ("counted as", "weight", "count", "documents")
    )
    return f'<table><tr><th style="text-align:left">{title}</th>{headings}</tr>{rows}</table>'


def explanation_html(explanation: Explanation) -> str:
    label, rival = tinted(str(explanation.label), 2), tinted(str(explanation.rival), -2)
    prediction, room, pieces = explanation.prediction, SHOWN_CHARACTERS, []
    for text, shade in explanation.highlights():
        if room > 0:
            pieces.append(tinted(text[:room], shade))
        room -= len(text)
    whole, parts = explanation.by_phrase(), explanation.groups | explanation.remainder
    remainder = ", ".join(f"{name} {value:+.2f}" for name, value in parts.items())
    return (
        f'<div lang="ja"><p><b>{label}</b> {prediction.probability:.3f}'
        f"{' (unsure)' if prediction.unsure else ''}, against {rival}</p>"
        f'<p style="white-space:pre-wrap;line-height:1.8">{"".join(pieces)}{"…" * (room < 0)}</p>'
        '<div style="display:flex;gap:2em;align-items:start;flex-wrap:wrap">'
        f"{term_table(f'for {label}', whole.supporting(SHOWN_TERMS))}"
        f"{term_table(f'for {rival}', whole.opposing(SHOWN_TERMS))}</div>"
        f"<p>Score {explanation.score:+.2f}: {remainder}.</p></div>"
    )
