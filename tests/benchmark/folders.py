"""`report --by path` on many folders."""

import subprocess
import time

from git_kaizen.text import DAY

START = 1_704_067_200
REPORT = ["git", "kaizen", "report", "--all", "--by", "path"]


def numbered(name, count):
    return "".join(f"{name}_{n} = compute({n})\n" for n in range(count))


def report_on(path, folders):
    """A timer of the report, with the index built.

    One commit, which is also a pull request, adds a file to every folder. Then one in ten is
    rewritten, each by a commit of its own.
    """
    changes = [{f"d{n}/a.py": numbered(f"first{n}", 5) for n in range(folders)}]
    changes += [{f"d{n}/a.py": numbered(f"second{n}", 5)} for n in range(0, folders, 10)]
    stream = []
    for number, files in enumerate([{"README.md": "Many folders\n"}, *changes]):
        date = START + number * 10 * DAY // len(changes)
        author = f"Dev {number % 7} <dev{number % 7}@example.com> {date} +0000"
        stream.append(f"commit refs/heads/main\ncommitter {author}\ndata 4\nWork\n")
        stream += [
            f"M 644 inline {name}\ndata {len(text)}\n{text}\n" for name, text in files.items()
        ]
    subprocess.run(["git", "fast-import", "--quiet"], cwd=path, input="".join(stream).encode())
    head = ["git", "update-ref", "refs/pull/1/head", f"main~{len(changes) - 1}"]
    subprocess.run(head, cwd=path, check=True)

    def seconds():
        began = time.perf_counter()
        subprocess.run(REPORT, cwd=path, check=True, capture_output=True)
        return time.perf_counter() - began

    seconds()
    return seconds
