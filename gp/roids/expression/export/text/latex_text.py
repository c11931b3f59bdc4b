"""Users' text, in a form that pdfLaTeX sets with no more than amsmath."""

import re
import unicodedata

_SIGNS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "æ": r"\ae{}", "Æ": r"\AE{}", "ł": r"\l{}"},
    **{"–": "--", "—": "---", "\u2018": "`", "\u2019": "'", "“": "``", "”": "''", "€": "EUR"},
}
_MATHS = {
    "°": r"^\circ",
    "±": r"\pm",
    "×": r"\times",
    "·": r"\cdot",
    "−": "-",
    "\u2044": "/",
    "≤": r"\le",
    "≥": r"\ge",
    "≈": r"\approx",
    "∞": r"\infty",
    "∂": r"\partial",
    "∆": r"\Delta",
    "ħ": r"\hbar",
    "→": r"\to",
    "£": r"\mathsterling",
    "\u2032": "'",
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
# The other Greek capitals, and omicron, look like Latin letters and have no command.
_LIKE_LATIN = {
    **{name: name[0] for name in ("Alpha", "Beta", "Epsilon", "Zeta", "Iota", "Kappa", "Mu", "Nu")},
    **{"Eta": "H", "Omicron": "O", "Rho": "P", "Tau": "T", "Chi": "X", "omicron": "o"},
}
_GREEK = re.compile(
    "GREEK (?:SMALL|CAPITAL) LETTER (?:FINAL )?(ALPHA|BETA|GAMMA|DELTA|EPSILON|ZETA|ETA|THETA|IOTA"
    "|KAPPA|LAMDA|MU|NU|XI|OMICRON|PI|RHO|SIGMA|TAU|UPSILON|PHI|CHI|PSI|OMEGA)"
)


def latex_text(text: str) -> str:
    """For text mode, on one line. A sign that the standard fonts lack is given by its code."""
    return "".join(map(_sign, unicodedata.normalize("NFC", " ".join(text.split()))))


def _sign(sign: str) -> str:
    if sign in _SIGNS or " " <= sign <= "~":
        return _SIGNS.get(sign, sign)
    if sign in _MATHS:
        return f"${_MATHS[sign]}$"
    if (parts := unicodedata.normalize("NFKD", sign)) != sign:
        first, rest = parts[0], parts[1:]
        if rest and all(mark in _ACCENTS for mark in rest):
            is_latin = first.isascii() and first.isalpha()
            return rf"\{_ACCENTS[rest[0]]}{{{first}}}" if is_latin else _sign(first)
        form = unicodedata.decomposition(sign).partition(" ")[0]
        plain = "".join(map(_sign, parts))
        return rf"\text{form[1:-1]}script{{{plain}}}" if form in ("<super>", "<sub>") else plain
    if greek := _GREEK.fullmatch(unicodedata.name(sign, "")):
        name = greek[1].lower().replace("lamda", "lambda")
        name = name.title() if sign.isupper() else name
        return _LIKE_LATIN.get(name, rf"$\{name}$")
    return f"U+{ord(sign):04X}"
