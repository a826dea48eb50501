"""A `replay` block to paste into the config, for the runners that a project seems to use."""

from __future__ import annotations

from collections.abc import Collection

# Each runner's `setup` and `test`. A compiler's cache lies in the tree, as HOME is always new.
_SUGGESTIONS = {
    "pytest": (
        "python3 -m venv .venv && .venv/bin/pip install -e . pytest",
        ".venv/bin/pytest --junitxml={junit} {tests}",
    ),
    "Vitest": (
        "{install}",
        "npx vitest run --reporter=junit --outputFile={junit} {tests}",
    ),
    "Jest": (
        "{install} && npm install --prefix node_modules/.junit jest-junit",
        "JEST_JUNIT_OUTPUT_FILE={junit} JEST_JUNIT_CLASSNAME={filepath}"
        " JEST_JUNIT_TITLE='{classname} > {title}'"
        " npx jest --reporters=$PWD/node_modules/.junit/node_modules/jest-junit"
        " --runTestsByPath {tests}",
    ),
    "Go": (
        "export GOPATH=$PWD/.go GOCACHE=$PWD/.go/cache GOFLAGS=-modcacherw"
        " && (command -v gotestsum || go install gotest.tools/gotestsum@latest)"
        " && go test -run=NONE ./...",
        "GOPATH=$PWD/.go GOCACHE=$PWD/.go/cache PATH=$PWD/.go/bin:$PATH"
        " gotestsum --junitfile {junit} ./...",
    ),
    "Cargo": (
        "export CARGO_HOME=$PWD/.cargo-home && cargo test --no-run"
        " && (command -v cargo-nextest || cargo install --locked cargo-nextest)",
        "printf '[profile.default.junit]\\npath = \"%s\"\\n' {junit} >{junit}.toml"
        " && CARGO_HOME=$PWD/.cargo-home cargo nextest run --offline --no-fail-fast"
        " --config-file {junit}.toml",
    ),
}
_MANIFESTS = {
    "go.mod": "Go",
    "Cargo.toml": "Cargo",
    "pyproject.toml": "pytest",
    "setup.py": "pytest",
}
# npm ignores the others' lock files, and refuses their workspaces.
_INSTALLERS = {"pnpm-lock.yaml": "npx --yes pnpm install", "yarn.lock": "npx --yes yarn install"}


def suggest_settings(paths: Collection[str], package_json: bytes) -> str:
    """The likeliest runner's commands, then the others' as comments. With no sign, all of them."""
    runners = [runner for name, runner in _MANIFESTS.items() if name in paths]
    of_node = [runner for runner in ("Vitest", "Jest") if runner.lower().encode() in package_json]
    runners += of_node or ["Jest", "Vitest"] * bool(package_json)
    install = next((line for name, line in _INSTALLERS.items() if name in paths), "npm install")
    lines = ["replay:"]
    for number, runner in enumerate(dict.fromkeys(runners or _SUGGESTIONS)):
        mark, (setup, test) = "# " if number else "", _SUGGESTIONS[runner]
        setup = setup.replace("{install}", install)
        lines += [f"  # For {runner}:", f"  {mark}setup: {setup}", f"  {mark}test: {test}"]
    return "\n".join(lines)
