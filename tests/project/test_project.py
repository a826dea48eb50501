"""Promises about the project itself: its layers, its README and its packaging."""

import ast
import graphlib
import re
import shutil
import subprocess
import sys

import pytest

from published import ROOT, blocks
from scratch import Repo

SOURCE = ROOT / "src/git_kaizen"
LAYERS = [
    {"__init__", "__main__"},
    {"cli", "api"},
    {"demo"},
    {"views"},
    {"queries"},
    {"experiments", "optimizer", "replay"},
    {"metrics"},
    {"statistics"},
    {"index"},
    {"undo", "lines", "fixes", "pulls", "attribution"},
    {"executions", "ledgers", "usage", "capture", "install", "sync", "relink"},
    {"history"},
    {"store"},
    {"git", "agents"},
    {
        "records",
        "config",
        "errors",
        "text",
        "yaml_text",
        "ancestors",
        "temporary",
        "gc_pause",
        "workers",
    },
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}
CONFINED = {"click": "cli", "pygit2": "git", "dulwich": "git"}
DEMO, TESTS, OWN_REPOSITORY = (block.strip() for block in blocks("../README.md", "sh"))


def modules():
    for path in sorted(SOURCE.rglob("*.py")):
        yield (
            path,
            path.relative_to(SOURCE).parts[0].removesuffix(".py"),
            ast.parse(path.read_text()),
        )


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_down_the_layers():
    for path, layer, tree in modules():
        for package, *inner in imports(tree):
            assert CONFINED.get(package, layer) == layer, (path, package)
            if package == "git_kaizen":
                assert DEPTH[inner[0]] >= DEPTH[layer], (path, inner)


def import_graph():
    """Each of our modules, and those that it imports anywhere in its text."""
    trees = {
        ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): tree
        for path, _, tree in modules()
    }

    def module_of(parts):
        name = ".".join(parts) or "__init__"
        return name if name in trees else module_of(parts[:-1])

    return {
        name: {module_of(inner) for package, *inner in imports(tree) if package == "git_kaizen"}
        for name, tree in trees.items()
    }


def cycle_in(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return " imports ".join(reversed(error.args[1]))
    return None


def test_no_modules_import_each_other():
    assert cycle_in(import_graph()) is None


def test_no_packages_import_each_other():
    packages = {}
    for module, imported in import_graph().items():
        package = module.split(".")[0]
        others = {name.split(".")[0] for name in imported} - {package}
        packages.setdefault(package, set()).update(others)
    assert cycle_in(packages) is None


def test_only_the_git_layer_starts_git():
    for path, layer, _ in modules():
        assert layer == "git" or not re.search(
            r'[\[(]\s*"git",\s*[*"]|Process\(', path.read_text()
        ), path


def test_links_in_the_manual_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_ci_runs_the_readmes_test_command():
    assert TESTS in (ROOT / ".ci/run").read_text()


@pytest.fixture
def project(tmp_path):
    """A fresh clone of the project as it stands."""
    copy = Repo.create(tmp_path / "project")
    for name in ("src", "hooks", "docs"):
        shutil.copytree(ROOT / name, copy.path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy.path)
    copy.commit()
    return copy


@pytest.fixture
def offline_build(offline_pip, monkeypatch):
    # Pip reads this one as the value of the option that --no-build-isolation turns off.
    monkeypatch.setenv("PIP_NO_BUILD_ISOLATION", "0")


def test_the_readmes_commands_work(project, offline_build):
    own = OWN_REPOSITORY.replace("git kaizen", "git -C demo kaizen")
    output = project.run("sh", "-ec", f"{DEMO}\ncommand -v git-kaizen\n{own}").stdout
    assert f"{project.path}/.venv/bin/git-kaizen" in output
    assert "like for like" in output and "recorded from now on" in output
    assert (project.path / "demo/.git/hooks/post-commit").exists()


def test_the_getting_started_walk_through_works(repo):
    for n in range(6):
        repo.commit({f"f{n}": f"{n}\n"})
    output = repo.run(
        "sh",
        "-ec",
        "".join(blocks("getting-started.md", "sh")[1:]).replace("cd your-repository", ""),
    )
    assert re.search(r"helper +1 .* 100.0%\*", output.stdout)


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_an_installed_copy_records_and_reports(source, request, repo, tmp_path, offline_build):
    if source == "wheel":
        package = request.getfixturevalue("wheel")
    else:
        package = f"git+{request.getfixturevalue('project').path.as_uri()}"
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    repo.run(venv / "bin/python", "-m", "pip", "install", "-q", package)
    shutil.rmtree(tmp_path / "project", ignore_errors=True)
    repo.run(venv / "bin/git-kaizen", "init")
    assert str(venv) in (repo.path / ".git/kaizen/hooks/post-commit").read_text()
    repo.git("commit", "--allow-empty", "-m", "x", env={"CLAUDE_CODE_SESSION_ID": "s"})
    assert re.search(
        r"claude +1 .* 0.0%\* \(0\)", repo.run(venv / "bin/git-kaizen", "report").stdout
    )
