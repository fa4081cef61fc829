"""Cut free text into words."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter

UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"  # Japanese and Chinese put no space between words, so each character is one.
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}][^ {UNSPACED}]*")
NO_LETTER = re.compile(r"[^\w ]")


def words(text: str) -> Counter[str]:
    """Count the runs of letters and digits, in lower case."""
    return Counter(WORD.findall(NO_LETTER.sub(mark_or_space, text.casefold())))


def mark_or_space(match: re.Match[str]) -> str:
    """Keep a combining mark, such as a vowel of Hindi or Tamil. It is part of its word, though it is no letter."""
    return match[0] if unicodedata.category(match[0]).startswith("M") else " "
