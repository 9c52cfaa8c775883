"""Each excerpt in docs/walkthrough.md is in the compiler's output, with its values connected so."""

# RUN: %python %s %root/docs/walkthrough.md

import re
import shlex
import subprocess
import sys
from pathlib import Path


def match_line(wanted, line, names):
    """Returns `names` with the values that `wanted` gives new names to, or None."""
    new = {}

    def translate(token):
        if token == "...":
            return ".*?"
        if token.isspace():
            return r"\s*"
        if not token.startswith("%"):
            return re.escape(token)
        if token in names:
            return re.escape(names[token]) + r"\b"
        if token in new:
            return f"(?P={token[1:]})"
        return new.setdefault(token, rf"(?P<{token[1:]}>%\w+)\b")

    found = re.search("".join(map(translate, re.findall(r"\.\.\.|%\w+|\s+|.", wanted))), line)
    return found and names | {token: found[token[1:]] for token in new}


def occurs(excerpt, lines, names):
    """Whether the excerpt's lines are among `lines`, in order."""
    for number, line in enumerate(lines if excerpt else []):
        extended = match_line(excerpt[0].strip(), line, names)
        if extended is None:
            continue
        if occurs(excerpt[1:], lines[number + 1 :], extended):
            return True
        # A later match that names nothing new cannot do better.
        if extended == names:
            return False
    return not excerpt


source, *excerpts = re.findall(r"```\w+\n(.*?)```", Path(sys.argv[1]).read_text(), re.S)
assert len(excerpts) >= 6
for flags, *excerpt in map(str.splitlines, excerpts):
    command = ["fa3-opt", *shlex.split(flags.removeprefix("//"))]
    output = subprocess.run(command, input=source, text=True, capture_output=True, check=True)
    assert occurs(excerpt, output.stdout.splitlines(), {}), flags
