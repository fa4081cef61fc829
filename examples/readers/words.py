"""Cut free text into words."""

from __future__ import annotations

import re
from collections import Counter

UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"  # Japanese and Chinese put no space between words, so each character is one.
WORD = re.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")


def words(text: str) -> Counter[str]:
    """Count the runs of letters and digits, in lower case."""
    return Counter(WORD.findall(text.casefold()))
