"""What a path's name alone says about the kind of file."""

from __future__ import annotations

import re
from fnmatch import translate
from functools import lru_cache
from typing import Literal

Kind = Literal[
    "code", "test", "docs", "config", "data", "generated", "vendored", "lock", "state", "ignored"
]


def _words(listed: str) -> frozenset[bytes]:
    return frozenset(listed.lower().encode().split())


def _globs(listed: str) -> re.Pattern[bytes]:
    """For `match` on a file's name in lower case."""
    return re.compile("|".join(map(translate, listed.lower().split())).encode())


def _folders(listed: str) -> re.Pattern[bytes]:
    """For `search` on `/folder/`. A leading slash ties a folder to the top of the repository."""
    patterns = (("^" if name[0] == "/" else "/") + re.escape(name) for name in listed.split())
    return re.compile("|".join(patterns).encode())


_VENDORED_FOLDERS = _folders("""
    vendor/ vendored/ _vendor/ third_party/ third-party/ 3rdparty/ node_modules/ bower_components/
    Pods/ .yarn/ /deps/ site-packages/
""")
_GENERATED_FOLDERS = _folders("""
    /dist/ __generated__/ __snapshots__/ cassettes/ vcr_cassettes/ __cassettes__/ __recordings__/
    __nock-fixtures__/ __pycache__/
""")
_TEST_FOLDERS = _folders("""
    test/ tests/ Tests/ __tests__/ __mocks__/ /t/ /spec/ e2e/ testdata/ test_data/ fixtures/
    __fixtures__/ integration-tests/ integration_tests/ e2e-tests/ androidTest/
""")
# Below a test folder, these hold output that was recorded from a run.
_RECORDED_FOLDERS = _folders("snapshots/ recordings/ recorded/ golden/ goldens/ baselines/")
_DOCS_FOLDERS = _folders("doc/ docs/ Documentation/ man/")
_TRANSLATION_FOLDERS = _folders("i18n/ l10n/ locale/ locales/ _locales/ lang/ translations/")
_CONFIG_FOLDERS = _folders("""
    .github/ .circleci/ .gitlab/ .vscode/ .devcontainer/ .husky/ .idea/ .kaizen/ config/ configs/
""")
# A release consumes the files in these.
_RELEASE_NOTE_FOLDERS = _folders("""
    .changeset/ .changes/ changelog.d/ newsfragments/ changelogs/unreleased/ changelogs/fragments/
    NEWS.d/next/
""")
_STATE_PATHS = re.compile(
    rb"(?:^|/)(?:\.beads/(?:backup/.*|[^/]*\.(?:jsonl|db.*|startlock)|last-touched|.*state\.json)"
    rb"|\.beads/\.(?!git)[^/]*|\.taskmaster/(?:tasks/.*|state\.json)|\.specstory/history/.*)$"
)

_LOCK_NAMES = _globs("""
    *.lock *.lockb *.lockfile *.locked *[-.]lock.json *[-.]lock.yaml *.lock.hcl npm-shrinkwrap.json
    shrinkwrap.yaml go.sum go.work.sum Package.resolved Cartfile.resolved pylock.toml pylock.*.toml
    conda-lock.yml cabal.project.freeze cpanfile.snapshot maven_install.json .pnp.cjs
    verification-metadata.xml gomod2nix.toml dub.selections.json Manifest-v*.toml
""")
_GENERATED_NAMES = _globs("""
    *.min.js *.min.css *.js.map *.css.map *.pb.go *.pb.gw.go *.pb.cc *.pb.h *_pb2.py *_pb2.pyi
    *_pb2_grpc.py *.generated.* *_generated.go zz_generated.* *.gen.go *.gen.ts *.g.dart
    *.freezed.dart *.designer.cs *.lock.yml *.tsbuildinfo *.pyc next-env.d.ts
    *.snap *.ambr *.golden *.har *.approved.* *.verified.* *.snap.new *.svg *.bak *.backup *.orig
""")
# Below the top, a folder named `dist` can hold sources, but not in these languages.
_BUNDLE = re.compile(rb"/dist/.*\.(?:[cm]?js|css|d\.ts)$")
_STATE_NAMES = _globs("""
    *.tfstate *.tfstate.backup *.pid .aider.chat.history.md .aider.input.history .DS_Store
    .release-please-manifest.json .test_durations
""")
_TEST_NAMES = re.compile(
    rb"test[_-].*|conftest\.py|tests?\.\w+|.*(?:[._-](?:tests?|spec|e2e)|[a-z\d]Tests?)\.\w+"
)
_CODE_SUFFIXES = _words("""
    asm astro bash bat c cc cjs clj cljs cmake cpp cr cs css cts cu cxx d dart el elm erl ex exs
    f90 fish fs gd gleam go gradle groovy h hh hpp hs html ipynb java jl js jsx kt kts less lisp
    lua m mjs ml mli mm mts nim nix pas perl php pl pm proto ps1 py pyi pyx r rb rs s sass scala
    scm scss sh sol sql sv svelte swift tcl tf ts tsx v vb vhd vim vue zig zsh
""")
_CODE_NAMES = _words("Makefile Dockerfile CMakeLists.txt Rakefile")
_DOCS_SUFFIXES = _words("md mdx mdc markdown rst adoc asciidoc txt tex org pod rdoc 1 5 7 8")
_CONFIG_SUFFIXES = _words("""
    yaml yml toml ini cfg conf config properties env jsonc json5 plist csproj sln props tfvars hcl
    lock pbxproj
""")
_BINARY_SUFFIXES = _words("""
    png jpg jpeg gif webp avif bmp tiff ico icns psd pdf mp3 mp4 mov webm ogg wav ttf otf woff woff2
    zip gz tgz bz2 xz zst 7z jar whl vsix apk dmg exe dll dylib wasm
""")
_DATA_SUFFIXES = _BINARY_SUFFIXES | _words(
    "json jsonl ndjson csv tsv xml log dat db sqlite sqlite3 parquet po pot xlf bin"
)
_MANIFEST_NAMES = _globs("""
    package.json composer.json deno.json manifest.json app.json turbo.json biome.json renovate.json
    pyproject.toml Cargo.toml pubspec.yaml Chart.yaml pom.xml go.mod go.work Gemfile Pipfile
    *requirements*.txt *constraints*.txt requirements*.in *compose*.y*ml *.versions.toml
    mkdocs.yml docs.json *config.* tsconfig* *settings.* setup.cfg tox.ini CODEOWNERS
    .*ignore .*rc .*rc.* .git* .editorconfig .env* .mailmap .*-version .tool-versions
""")
_PROJECT_DOCUMENTS = re.compile(
    rb"(?:readme|changelog|changes|history|news|licen[cs]e|copying|notice|authors|contributing"
    rb"|agents|claude|gemini)(?:[_-]\w+)?(?:\.(?:md|rst|txt|adoc))?"
)


def kind_by_name(path: bytes, may_be_vendored: bool = True) -> Kind:
    folder, _, written = path.rpartition(b"/")
    name, place = written.lower(), _place(folder)
    if may_be_vendored and "vendored" in place:
        return "vendored"
    if _LOCK_NAMES.match(name):
        return "lock"
    code = has_code_name(path)
    if "generated" in place or _GENERATED_NAMES.match(name) or ("recorded" in place and not code):
        return "generated"
    if _BUNDLE.search(path):
        return "generated"
    if not code and (_STATE_NAMES.match(name) or _STATE_PATHS.search(path)):
        return "state"
    if "release notes" in place and not code and not is_kept_by_hand(path):
        return "state"
    return scored_kind(path)


def scored_kind(path: bytes) -> Kind:
    """The kind that a file has if it is not left out."""
    folder, _, written = path.rpartition(b"/")
    name, place = written.lower(), _place(folder)
    suffix = name.rpartition(b".")[2]
    if "test" in place:
        return "test"
    if has_code_name(path):
        return "test" if _TEST_NAMES.fullmatch(written) else "code"
    if "translations" in place and suffix not in _DOCS_SUFFIXES:
        return "data"
    if _MANIFEST_NAMES.match(name) and suffix not in (b"md", b"mdx", b"rst"):
        return "config"
    if suffix in _DOCS_SUFFIXES or _PROJECT_DOCUMENTS.fullmatch(name):
        return "docs"
    if suffix in _DATA_SUFFIXES:
        return "config" if "config" in place and suffix in (b"json", b"xml") else "data"
    if suffix in _CONFIG_SUFFIXES or "config" in place or name.startswith(b"."):
        return "config"
    # What remains is mostly scripts without a suffix, templates and rarer languages.
    return "docs" if "docs" in place else "code"


def has_code_name(path: bytes) -> bool:
    name = path.rpartition(b"/")[2].lower()
    _, dot, suffix = name.rpartition(b".")
    return name in _CODE_NAMES or (bool(dot) and suffix in _CODE_SUFFIXES)


def is_never_text(path: bytes) -> bool:
    return path.rpartition(b".")[2].lower() in _BINARY_SUFFIXES


def is_kept_by_hand(path: bytes) -> bool:
    """Whether people are known to write such a file, however often it changes."""
    folder, _, name = path.lower().rpartition(b"/")
    return bool(
        has_code_name(path)
        or not _place(folder).isdisjoint(("test", "config", "translations"))
        or _MANIFEST_NAMES.match(name)
        or _PROJECT_DOCUMENTS.fullmatch(name)
    )


def in_vendor_folder(path: bytes) -> bool:
    """By the defaults alone, so that the answer can be cached."""
    return "vendored" in _place(path.rpartition(b"/")[0])


@lru_cache(maxsize=4096)
def _place(folder: bytes) -> frozenset[str]:
    """The sorts of folder that this one is, or lies in."""
    sorts = {
        "vendored": _VENDORED_FOLDERS,
        "generated": _GENERATED_FOLDERS,
        "test": _TEST_FOLDERS,
        "recorded": _RECORDED_FOLDERS,
        "docs": _DOCS_FOLDERS,
        "translations": _TRANSLATION_FOLDERS,
        "config": _CONFIG_FOLDERS,
        "release notes": _RELEASE_NOTE_FOLDERS,
    }
    found = {sort for sort, pattern in sorts.items() if pattern.search(b"/" + folder + b"/")}
    return frozenset(found if "test" in found else found - {"recorded"})
