"""Talk to the user: notes on standard error, and the command that mends a file's problems."""

from __future__ import annotations

import os
import re
import shlex
import sys
from typing import TextIO

from ..readers.problems import Option, Problem

WINDOWS = os.name == "nt"
PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:=+-]+")
EXPANDED_ON_WINDOWS = re.compile(r'[%$`"!\u201c-\u201e]')  # No quoting keeps these as text in both cmd and PowerShell.


def note(text: str) -> None:
    try:
        print(text, file=sys.stderr, flush=True)
    except BrokenPipeError:  # Nobody is listening any more, but the work must still be done.
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def explained(problems: tuple[Problem, ...], argv: list[str]) -> str:
    """Return one message for all the problems, with the command that takes the first mend of each."""
    lines = [f"error: {problem.describe(lambda option: quoted(words_of(option)))}" for problem in problems]
    mends = [problem.mends[0] for problem in problems if problem.mends]
    words = [word for option in dict.fromkeys(mends) for word in words_of(option)]
    if words and not (WINDOWS and any(map(EXPANDED_ON_WINDOWS.search, words))):
        lines.append("This command mends that:" if len(mends) == len(problems) else "This command mends the rest:")
        lines.append("  " + quoted([*program(), *argv, *words]))
    return "\n".join(lines)


def words_of(option: Option) -> list[str]:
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
    python = "python" if WINDOWS else "python3"
    if script in ("smo", "smo.exe"):
        return ["smo" if folder in os.get_exec_path() else sys.argv[0]]
    if os.path.basename(folder) == "smo_tools":
        return [python, "-m", "smo_tools"]
    return [python, sys.argv[0]]
