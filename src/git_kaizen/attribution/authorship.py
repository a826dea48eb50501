"""Who made each commit: by our records, else other tools' data, else the commit's own marks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence

from git_kaizen.agents.models import normal_model
from git_kaizen.agents.table import agent_table
from git_kaizen.attribution.author import UNKNOWN, Author
from git_kaizen.attribution.entire import ENTIRE_REFS, UNFETCHED, named_checkpoints, read_entire
from git_kaizen.attribution.git_ai import (
    GIT_AI_REFS,
    MAX_FOREIGN_BYTES,
    ForeignSession,
    read_git_ai,
)
from git_kaizen.attribution.marks import Marks
from git_kaizen.config import Config
from git_kaizen.git.commits import Commit
from git_kaizen.git.objects import ObjectReader
from git_kaizen.git.repository import Repository
from git_kaizen.git.sandbox import Sandbox
from git_kaizen.store.claims import counted_claims
from git_kaizen.store.parse import Record
from git_kaizen.store.read import RecordSet


class SessionFacts:
    """What a session's records say of it, to complete what any one of them leaves out."""

    def __init__(self, records: RecordSet) -> None:
        self.records: defaultdict[str, list[Record]] = defaultdict(list)
        for record in records:
            if record.kind in ("commit", "execution", "session", "event") and (
                session := record.text("session_id")
            ):
                self.records[session].append(record)
        self._known: dict[str, tuple[Author, str | None]] = {}

    def author(self, record: Record) -> Author:
        """The author that a record of authorship names."""
        flavor, agent = record.text("flavor"), record.text("agent")
        labels = tuple(sorted(record.labels.items()))
        session, model = record.text("session_id"), record.text("model")
        author = Author(agent or flavor or UNKNOWN, "record", flavor, model, session, labels)
        return self.complete(author, named=_names_persona(record))

    def complete(self, author: Author, named: bool = False) -> Author:
        if not author.session_id or author.session_id not in self.records:
            return author
        whole, persona = self._of(author.session_id)
        return author._replace(
            agent=author.agent if named else persona or author.agent,
            flavor=author.flavor or whole.flavor,
            model=author.model or whole.model,
            labels=tuple(sorted((dict(whole.labels) | dict(author.labels)).items())),
        )

    def of_session(self, session: str) -> Author:
        return self._of(session)[0]

    def _of(self, session: str) -> tuple[Author, str | None]:
        if session not in self._known:
            records = [record for record in self.records[session] if record.kind != "event"]
            flavor, model, tool = (
                next(filter(None, (record.text(name) for record in records)), None)
                for name in ("flavor", "model", "agent")
            )
            given = [
                r.text("agent") for r in records if r.kind != "execution" and _names_persona(r)
            ]
            closing = {record.text("agent") for record in records if record.kind == "execution"}
            persona = given[0] if given else closing.pop() if len(closing) == 1 else None
            labels = {k: v for record in reversed(records) for k, v in record.labels.items()}
            agent = persona or flavor or tool or UNKNOWN
            author = Author(agent, "record", flavor, model, session, tuple(sorted(labels.items())))
            self._known[session] = author, persona
        return self._known[session]


def _names_persona(record: Record) -> bool:
    """Whether its `agent` was chosen, rather than the tool's name standing in."""
    agent = record.text("agent")
    chosen = record.kind == "execution" or record.fields.get("agent_given") is True
    return agent is not None and (chosen or agent != record.text("flavor"))


def foreign_refs(repo: Repository) -> dict[str, str]:
    """Name to id, for the refs in which other tools say who made a commit."""
    return repo.refs(*GIT_AI_REFS, *ENTIRE_REFS)


class Authorship:
    def __init__(
        self,
        repo: Repository,
        sandbox: Sandbox,
        config: Config,
        records: RecordSet,
        commits: Mapping[str, Commit],
    ) -> None:
        self.records, self._marks = records, Marks(agent_table(config))
        self._authors: dict[str, tuple[Author, ...]] = {}
        self._foreign: dict[str, dict[str, list[ForeignSession]]] = {}
        self.facts = SessionFacts(records)
        self.warnings: list[str] = []
        refs = foreign_refs(repo)
        if not refs:
            return
        notes = [oid for name, oid in refs.items() if name.startswith("refs/notes/")]
        with ObjectReader(sandbox, MAX_FOREIGN_BYTES) as reader:
            self._foreign["git-ai"], unread = read_git_ai(reader, notes, commits, repo.id_length)
            self._foreign["entire"] = read_entire(reader, refs, commits.values())
        if unread:
            self.warnings.append(
                f"{unread:,} git-ai note(s) are missing, broken or too large; "
                "their commits' own marks stand"
            )

    def of(self, commit: Commit) -> tuple[Author, ...]:
        """At least one author."""
        if commit.oid not in self._authors:
            self._authors[commit.oid] = tuple(dict.fromkeys(self._find(commit)))
        return self._authors[commit.oid]

    def evidence(self, commit: Commit) -> list[tuple[Author, Record | ForeignSession]]:
        """Each claim on the commit, or else each session of another tool, with its author."""
        claims = [record for record in self.records.on(commit.oid) if record.claims_authorship]
        if claims:
            marked = self._marks.authors(commit)
            own = counted_claims(claims)
            return [(_with_model(self.facts.author(record), marked), record) for record in own]
        for source, sessions in self._foreign.items():
            if found := sessions.get(commit.oid):
                marked = self._marks.authors(commit)
                return [(_with_model(self._adopt(s, source, marked), marked), s) for s in found]
        return []

    def has_git_ai_note(self, commit: Commit) -> bool:
        return commit.oid in self._foreign.get("git-ai", ())

    def marked(self, commit: Commit) -> list[Author]:
        """The authors by the commit's own marks: at least one."""
        return [self.facts.complete(author) for author in self._marks.authors(commit)]

    def _find(self, commit: Commit) -> Sequence[Author]:
        found = [author for author, _ in self.evidence(commit)] or self.marked(commit)
        return [UNFETCHED] if not found[0].is_agent and named_checkpoints(commit) else found

    def _adopt(self, session: ForeignSession, source: str, marked: list[Author]) -> Author:
        tools = {author.flavor for author in marked}
        guess = tools.pop() if len(tools) == 1 else None
        tool = self._marks.tool_named(session.tool) if session.tool else guess
        author = Author(tool or UNKNOWN, source, tool, session.model, session.session_id)
        return self.facts.complete(author)


def _with_model(author: Author, marked: list[Author]) -> Author:
    """An agent's shell may tell no model, where its co-author line does."""
    own = [mark for mark in marked if mark.flavor == author.flavor]
    own = [mark for mark in own if mark.session_id and mark.session_id == author.session_id] or own
    models = list({normal_model(mark.model): mark.model for mark in own if mark.model}.values())
    return author._replace(model=models.pop()) if not author.model and len(models) == 1 else author
