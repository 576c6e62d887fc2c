"""Follows a page as a reader would, in the current folder.

A block of code is saved under the name in its first line. The commands of `console`
blocks run in one shell, and must print what the page shows, where `...` is any text.
"""

import re
import subprocess
import sys
from pathlib import Path

SEPARATOR = "--- next command ---"

script, steps = [], []
for language, text in re.findall(
    r"(?s)```(\w+)\n(.*?)```", Path(sys.argv[1]).read_text()
):
    if language != "console":
        Path(text.split()[1]).write_text(text)
        continue
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", text):
        script += [command, f"echo $?{SEPARATOR}"]
        steps.append((command, shown))

output = subprocess.run(
    ["bash", "-c", "exec 2>&1\n" + "\n".join(script)], stdout=subprocess.PIPE, text=True
).stdout
results = re.findall(rf"(?s)(.*?)(\d+){SEPARATOR}\n", output)
for (command, shown), (printed, status) in zip(steps, results, strict=True):
    pattern = ".*".join(map(re.escape, shown.split("...")))
    if not re.fullmatch(pattern, printed, re.S) or (status != "0") != (
        "error" in shown
    ):
        sys.exit(f"$ {command}\nexits with {status}, and prints:\n{printed}")
print(len(steps), "commands")
