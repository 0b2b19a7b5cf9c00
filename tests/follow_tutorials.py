"""Follow the tutorials as a reader would, each in a new clone of the last commit. It takes some minutes.

    python tests/follow_tutorials.py                     # all of them
    python tests/follow_tutorials.py train-an-opponent   # only this one

It stops at the first error. It prints each step's output and seconds, from which a page can be refreshed.
A Python block is saved under the name that the paragraph before it gives, as in "Save this as `mine.py`".
Any other Python block is run as a script.

Each tutorial compiles from nothing, unless MEADOWGYM_CACHE_DIR names a cache for them to share.
"""

import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from manual import tokens
from support import ROOT

FOLDER = Path("docs", "tutorials")
FINISHED = "== the command's exit status:"


def commands(page):
    """Everything that the page asks of its reader, as shell commands."""
    paragraph = ""
    for token in tokens(page):
        if token.type == "inline":
            paragraph = token.content
        elif token.info == "sh":
            yield from token.content.replace("\\\n", "").splitlines()
        elif token.info == "python":
            saved = re.search(r"[Ss]ave\s.*?\sas\s+`(\w+\.py)`", paragraph, re.DOTALL)
            program = f"cat >{saved[1]}" if saved else "python -"
            yield f"{program} <<'END_OF_BLOCK'\n{token.content}END_OF_BLOCK"


def visit_table(url):
    """Open the address that `meadowgym play` printed, as a browser would."""
    no_proxy, cookies = urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    with urllib.request.build_opener(no_proxy, cookies).open(url, timeout=120) as reply:
        print(f"(the table answers with status {reply.status})")


def run(shell, command):
    """Type one command into the shell, print what it prints, and return its exit status."""
    if command.startswith("meadowgym play"):
        command += " --no-browser --port 0"
    print(f"\n$ {command.splitlines()[0]}")
    shell.stdin.write(f"{{ {command}\n}} </dev/null\necho {shlex.quote(FINISHED)} $?\n")
    shell.stdin.flush()
    for line in shell.stdout:
        output, finished, status = line.rstrip("\n").partition(FINISHED)
        if output or not finished:
            print(output)
        if finished:
            return int(status)
        if table := re.match(r"The table is at (http://127\.0\.0\.1:\S+)", output):
            visit_table(table[1])
            os.killpg(shell.pid, signal.SIGINT)  # Ctrl-C
    return "unknown, as the shell has ended"


def follow(name, scratch):
    clone = scratch / "meadowgym"
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    environment = {"MEADOWGYM_CACHE_DIR": str(scratch / "cache"), **os.environ}
    environment |= {"MEADOWGYM_TABLE_DIR": str(scratch / "table"), "PYTHONPATH": ""}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(
        ["bash"], cwd=clone, env=environment, text=True, start_new_session=True, **pipes
    ) as shell:
        try:
            shell.stdin.write("set -o pipefail; trap : INT\n")  # Ctrl-C stops a command, and not the shell
            for command in commands(clone / FOLDER / f"{name}.md"):
                start = time.monotonic()
                if status := run(shell, command):
                    sys.exit(f"{name}: that command failed, with exit status {status}")
                print(f"({time.monotonic() - start:.0f} seconds)")
        finally:
            os.killpg(shell.pid, signal.SIGKILL)


def main(names):
    known = sorted(page.stem for page in (ROOT / FOLDER).glob("*.md"))
    if unknown := set(names) - set(known):
        sys.exit(f"no tutorial is named {', '.join(sorted(unknown))}: choose from {', '.join(known)}")
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would hand on "ignore"
    sys.stdout.reconfigure(line_buffering=True)
    for name in names or known:
        print(f"== {name}")
        start = time.monotonic()
        with tempfile.TemporaryDirectory() as scratch:
            follow(name, Path(scratch))
            print(f"\n== {name} works, in {(time.monotonic() - start) / 60:.1f} minutes\n")


if __name__ == "__main__":
    main(sys.argv[1:])
