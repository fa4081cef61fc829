"""Classify text with no vectoriser: words as dict rows, and then a kernel function on the strings themselves.

The messages are made up and model-labelled. They show the method, and measure nothing.
"""

from __future__ import annotations

import math
import sys
from functools import lru_cache
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from smo_tools.readers.words import words

import smo

SPAM = [
    "Win a free prize now, click here",
    "Free money waiting, claim your prize",
    "Cheap pills, limited offer, click now",
    "You are a winner! Claim the cash today",
    "Exclusive offer: free credit for you",
    "Earn money from home, click to start",
    "Last chance to win cash and a holiday",
    "Urgent: claim your free voucher",
]
HAM = [
    "Are we still on for lunch tomorrow?",
    "The meeting has moved to Thursday",
    "Can you send me the report today?",
    "Thanks for the notes from the meeting",
    "I will be home late, start dinner without me",
    "Here is the draft report for tomorrow",
    "Lunch after the review on Thursday?",
    "Thanks, see you at dinner",
]


@lru_cache(maxsize=4096)
def trigrams(text: str) -> frozenset[str]:
    padded = f"  {text.lower()}  "
    return frozenset(padded[k : k + 3] for k in range(len(padded) - 2))


def shared_trigrams(a: str, b: str) -> float:
    """The cosine between two strings' sets of three-letter runs. It is a dot product, and so a kernel."""
    return len(trigrams(a) & trigrams(b)) / math.sqrt(len(trigrams(a)) * len(trigrams(b)))


def main() -> None:
    texts, labels = SPAM + HAM, ["spam"] * len(SPAM) + ["ham"] * len(HAM)

    model = smo.SVC(kernel="linear").fit(map(words, texts), labels)
    weights = model.coef_[0]  # a dict from word to weight; positive means classes_[1]
    ranked = sorted(weights, key=weights.get)
    for label, heaviest in zip(model.classes_, (ranked[:5], ranked[::-1][:5])):
        print(f"Heaviest words for {label}:", ", ".join(f"{word} {weights[word]:+.2f}" for word in heaviest))

    # A function is never saved, so loading takes it again.
    by_letters = smo.loads(smo.SVC(kernel=shared_trigrams, C=10).fit(texts, labels).dumps(), kernel=shared_trigrams)

    print(f"\n{'message':42}{'by words':10}by letters")
    for text in "Claim your free cash", "Send the meeting notes tomorrow", "Winnn freee prizez, clickk the offerr":
        print(f"{text:42}{model.predict([words(text)])[0]:10}{by_letters.predict([text])[0]}")


if __name__ == "__main__":
    main()
