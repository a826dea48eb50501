"""Seeded histories whose undos and line survival are known, because every line is unique."""

import random
import subprocess
from itertools import count

START, DAY = 1_400_000_000, 86_400


class GeneratedHistory:
    """Edits, moves, reindents, renames and merges, with undos planted among them."""

    def __init__(self, seed, commits, files=6, step=DAY // 2, with_fixes_and_state=False):
        self._with_fixes_and_state = with_fixes_and_state
        self._random, self._step = random.Random(seed), step
        self._serial, self._stream = count(), []
        self._now, self._marks, self._head = START, 0, None
        self._files = {f"src/file{n}.py": [] for n in range(files)}
        # A planted block is left alone until it is undone: (mark, time, path, lines).
        self._planted = []
        self._undos, self._lines_of, self._landed, self._gone = {}, {}, {}, {}
        self._unlanded = []
        for path in self._files:
            self._add(path, 20)
            self._land()
        while self._marks < commits:
            paths = list(self._files)
            if self._random.random() < 0.1:
                self._branch(*self._random.sample(paths, 2))
            else:
                self._act(self._random.choice(paths), may_rename=True)
                self._land()

    def write(self, path):
        """Into the repository at `path`, as main. Sets `undos` and `survival` by commit id."""
        marks = path / "marks"
        command = ["git", "-C", path, "fast-import", "--quiet", f"--export-marks={marks}"]
        subprocess.run(command, input="".join(self._stream).encode(), check=True)
        ids = {int(row[1:].split()[0]): row.split()[1] for row in marks.read_text().splitlines()}
        marks.unlink()
        self.undos = {(ids[a], ids[b]): status for (a, b), status in self._undos.items()}
        self.survival = {}
        for mark, lines in self._lines_of.items():
            landed = self._landed[mark]
            ages = [self._gone.get(line, float("inf")) - landed for line in lines]
            self.survival[ids[mark]] = sum(age > 14 * DAY for age in ages), len(ages)

    def _act(self, path, may_rename=False):
        lines, roll = self._files[path], self._random.random()
        ripe = [p for p in self._planted if p[2] == path]
        start = self._random.randrange(len(lines) - 4)
        if roll < 0.15 and ripe:
            self._undo(ripe[0])
        elif roll < 0.3:
            block = self._add(path, self._random.randint(1, 8))
            self._planted.append((self._marks, self._now, path, block))
        elif roll < 0.4:
            block, lines[start : start + 4] = lines[start : start + 4], []
            place = self._random.randrange(len(lines))
            lines[place:place] = block
            self._commit([path])
        elif roll < 0.5:
            lines[start : start + 4] = ["    " + line for line in lines[start : start + 4]]
            self._commit([path])
        elif roll < 0.55 and may_rename:
            new = f"src/file{next(self._serial)}_moved.py"
            self._files[new] = self._files.pop(path)
            self._planted = [(m, t, new if p == path else p, b) for m, t, p, b in self._planted]
            self._commit([path, new])
        else:
            kept = {line for *_, block in ripe for line in block}
            old = {line.strip() for line in lines[start : start + 4]} - kept
            self._drop(path, old)
            self._add(path, len(old) + self._random.randint(0, 1) or 1, start)

    def _add(self, path, size, place=None):
        block = [f"value_{next(self._serial)} = compute(this, that)" for _ in range(size)]
        lines = self._files[path]
        place = self._random.randint(0, len(lines)) if place is None else place
        lines[place:place] = block
        self._commit([path])
        self._lines_of[self._marks] = block
        return block

    def _drop(self, path, lines):
        self._files[path] = [line for line in self._files[path] if line.strip() not in lines]
        self._unlanded += lines

    def _undo(self, planted):
        self._planted.remove(planted)
        mark, _, path, block = planted
        self._drop(path, set(block))
        self._commit([path])
        if self._now - self._landed.get(mark, self._now) <= 30 * DAY:
            self._undos[mark, self._marks] = "counted" if mark in self._landed else "in_review"

    def _branch(self, path, other):
        fork = self._head
        self._act(other)
        self._land()
        main, self._head = self._head, fork
        for _ in range(self._random.randint(1, 4)):
            self._act(path)
        side, self._head = self._head, main
        self._commit([path], side)
        self._land()

    def _land(self):
        for mark in range(len(self._landed) + 1, self._marks + 1):
            self._landed[mark] = self._now
        self._gone |= dict.fromkeys(self._unlanded, self._now)
        self._unlanded = []

    def _commit(self, paths, merged=None):
        self._marks += 1
        self._now += self._random.randint(self._step // 2, self._step * 3 // 2)
        agent = self._random.choice(["noreply@anthropic.com", "codex@openai.com", "a@example.com"])
        out = [f"commit refs/heads/main\nmark :{self._marks}\n"]
        is_fix = self._with_fixes_and_state and self._marks % 3 == 0
        message = "fix: prevent a crash\n\nIt failed.\n" if is_fix else "change\n"
        out.append(f"committer Dev <{agent}> {self._now} +0000\ndata {len(message)}\n{message}")
        out += [f"{word} :{n}\n" for word, n in (("from", self._head), ("merge", merged)) if n]
        for path in paths:
            text = "".join(f"{line}\n" for line in self._files.get(path, ()))
            out.append(f"M 644 inline {path}\ndata {len(text)}\n{text}" if text else f"D {path}\n")
        # A tool rewrites its file with every commit for a while, and then people edit it at times.
        if self._with_fixes_and_state and (self._marks % 110 < 25 or self._marks % 17 == 0):
            text = f"{self._marks}\n"
            out.append(f"M 644 inline tracker.json\ndata {len(text)}\n{text}")
        self._stream += out
        self._head = self._marks
