"""A `replay` block to paste into the config, for the runners that a project seems to use."""

from __future__ import annotations

from collections.abc import Collection

# Each runner's `setup` and `test`. A compiler's cache lies in the tree, as HOME is always new.
_SUGGESTIONS = {
    "pytest": (
        "{pip}",
        ".venv/bin/pytest --junitxml={junit} {tests}",
    ),
    "Vitest": (
        "{npm}",
        "npx vitest run --reporter=junit --outputFile={junit} {tests}",
    ),
    "Jest": (
        "{npm} && npm install --prefix node_modules/.junit jest-junit",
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
# The usual installer, and its rivals by lock file. pip and npm read neither their rivals' lock
# files nor their workspaces.
_INSTALLERS = {
    "{pip}": (
        "python3 -m venv .venv && .venv/bin/pip install -e . pytest",
        {
            "uv.lock": "python3 -m venv .uv && .uv/bin/pip install uv"
            " && UV_PYTHON_INSTALL_DIR=$PWD/.uv/python .uv/bin/uv sync --frozen"
        },
    ),
    "{npm}": (
        "npm install",
        {"pnpm-lock.yaml": "npx --yes pnpm install", "yarn.lock": "npx --yes yarn install"},
    ),
}


def suggest_settings(paths: Collection[str], package_json: bytes) -> str:
    """The likeliest runner's commands, then the others' as comments. With no sign, all of them."""
    runners = [runner for name, runner in _MANIFESTS.items() if name in paths]
    of_node = [runner for runner in ("Vitest", "Jest") if runner.lower().encode() in package_json]
    runners += of_node or ["Jest", "Vitest"] * bool(package_json)
    lines = ["replay:"]
    for number, runner in enumerate(dict.fromkeys(runners or _SUGGESTIONS)):
        mark, (setup, test) = "# " if number else "", _SUGGESTIONS[runner]
        for place, (usual, rivals) in _INSTALLERS.items():
            install = next((line for lock, line in rivals.items() if lock in paths), usual)
            setup = setup.replace(place, install)
        lines += [f"  # For {runner}:", f"  {mark}setup: {setup}", f"  {mark}test: {test}"]
    return "\n".join(lines)
