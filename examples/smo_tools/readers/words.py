"""Cut free text into words, in any script."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter

CHARACTERS = "\u3040-\u30ff\u4e00-\u9fff"  # These ranges hold Japanese and Chinese.
UNSPACED = CHARACTERS + "\u3400-\u4dbf\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # It adds Thai, Lao, Burmese, Khmer.
# Such wide ranges take milliseconds to compile, so these two are left for re to compile when it needs them.
WORD = rf"([{UNSPACED}]+)|([^\W{UNSPACED}][^ {UNSPACED}]*)"
WORD_OR_CHARACTER = rf"[{CHARACTERS}]|[^\W{CHARACTERS}][^ {CHARACTERS}]*"
NO_LETTER = re.compile(r"[^\w ]")


def words(text: str, pairs: bool = True) -> Counter[str]:
    """Count the runs of letters and digits, in lower case.

    Where a script puts no spaces between its words, each pair of neighbouring characters counts as a word.
    `pairs` is false for older saved models, in which each Japanese or Chinese character is a word.
    """
    letters = NO_LETTER.sub(mark_or_space, text.casefold())
    if not pairs:
        return Counter(re.findall(WORD_OR_CHARACTER, letters))
    found = []
    for unspaced, word in re.findall(WORD, letters):
        found += [unspaced[k : k + 2] for k in range(len(unspaced) - 1)] or [unspaced or word]
    return Counter(found)


def mark_or_space(match: re.Match[str]) -> str:
    """Keep a combining mark, such as a vowel of Hindi or Tamil. It is part of its word, though it is no letter."""
    return match[0] if unicodedata.category(match[0]).startswith("M") else " "
