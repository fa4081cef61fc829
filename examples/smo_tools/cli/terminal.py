"""Talk to the user: notes on standard error, and the command that answers the questions about a file."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Sequence
from typing import TextIO

from ..readers.questions import Option, Question

WINDOWS = os.name == "nt"
PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:=+-]+")
EXPANDED_ON_WINDOWS = re.compile(r'[%$`"!\u201c-\u201e]')  # No quoting keeps these as text in both cmd and PowerShell.


def note(text: str) -> None:
    try:
        print(text, file=sys.stderr, flush=True)
    except BrokenPipeError:  # Nobody is listening any more, but the work must still be done.
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """Send a broken pipe's further output nowhere, or Python would report the error again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def explained(questions: Sequence[Question], argv: list[str]) -> str:
    """Return one message for all the questions, ending in the command with the offered options added."""
    lines = [f"error: {question.describe(lambda option: quoted(words_of(option)))}" for question in questions]
    words = mending_words(questions)
    if words and not (WINDOWS and any(map(EXPANDED_ON_WINDOWS.search, words))):
        is_whole = all(question.offered for question in questions)
        lines.append("This command mends that:" if is_whole else "This command mends the rest:")
        lines.append("  " + quoted([*program(), *argv, *words]))
    return "\n".join(lines)


def mending_words(questions: Sequence[Question]) -> list[str]:
    mends = dict.fromkeys(question.offered for question in questions)
    return [word for option in mends if option for word in words_of(option)]


def words_of(option: Option) -> list[str]:
    """Return an option's words. Where a Windows shell would garble a column's name, give its number instead."""
    if WINDOWS and option.column and EXPANDED_ON_WINDOWS.search(option.value or ""):
        option = Option(option.name, str(option.column))
    return option.as_words()


def quoted(words: list[str]) -> str:
    """Join words as the user's shell needs them."""
    if not WINDOWS:
        return shlex.join(words)
    return " ".join(word if PLAIN_ON_WINDOWS.fullmatch(word) else f'"{word}"' for word in words)


def program() -> list[str]:
    """Return the words that started this program."""
    folder, script = os.path.split(sys.argv[0])
    python = sys.executable  # Another Python on the path may lack the package.
    if script in ("smo", "smo.exe"):
        return ["smo" if folder in os.get_exec_path() else sys.argv[0]]
    if os.path.basename(folder) == "smo_tools":
        return [python, "-m", "smo_tools"]
    return [python, sys.argv[0]]
