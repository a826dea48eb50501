"""A repository that keeps the heads of its pull requests, as a host or its mirror does."""

from git_kaizen.metrics.window import Query
from git_kaizen.queries.pulls import list_pulls

from scratch import Repo, numbered

DEVIN = ("Devin AI", "158243242+devin-ai-integration[bot]@users.noreply.github.com")
CURSOR = ("Cursor Agent", "cursoragent@cursor.com")
ANN = ("Ann", "ann@example.com")


def new_file(name, lines=20):
    return {f"{name}.py": numbered(name, lines)}


class Forge(Repo):
    @classmethod
    def start(cls, path, **options):
        forge = cls.create(path, **options)
        forge.commit(new_file("app", 40))
        return forge

    def propose(self, number, *changes, base="main", author=DEVIN, **who):
        """One commit for each change. A number as `base` names another pull request."""
        self.git("checkout", "-q", "--detach", _revision(base))
        for files in changes:
            self.commit(files, f"Change {', '.join(files)}", author=author, **who)
        return self._finish(number)

    def amend(self, number, *changes, **who):
        return self.propose(number, *changes, base=number, **who)

    def merge(self, number, message=None, into="main"):
        self._enter(into)
        subject = message or f"Merge pull request #{number} from topic"
        self.make("merge", "-q", "--no-ff", "-m", subject, _revision(number))
        return self._finish(into)

    def squash(self, number, message=None, into="main", edits=None, **who):
        self._enter(into)
        self.git("merge", "-q", "--squash", _revision(number))
        self.commit(edits, message or f"Add a feature (#{number})", **who)
        return self._finish(into)

    def pick(self, *commits, into="main"):
        self._enter(into)
        self.make("cherry-pick", *commits)
        return self._finish(into)

    def pulls(self, **query):
        found = list_pulls(self.open(), Query(**{"since": None, **query}))
        return {pull.number: pull for pull in found.pulls}

    def outcomes(self, **query):
        """By number: how it landed, or else its status."""
        pulls = self.pulls(**query).items()
        return {n: pull.landing.how if pull.landing else pull.status for n, pull in pulls}

    def _enter(self, target):
        if target != "main":
            self.git("checkout", "-q", "--detach", _revision(target))

    def _finish(self, target):
        tip = self.head()
        if target != "main":
            self.git("update-ref", _revision(target), tip)
            self.git("checkout", "-q", "main")
        return tip


def _revision(target):
    return f"refs/pull/{target}/head" if isinstance(target, int) else target
