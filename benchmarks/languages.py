"""The share of the functions and types that Universal Ctags finds which are definitions in xref.

    python -m benchmarks.languages TREE LANGUAGE [--limit FILES] [--misses]

It extracts each file directly, and builds no index. A tag is found if xref defines its name on its line, or
in a head that covers that line.
"""

import json
import os
import random
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from xref.languages import reading
from xref.languages.decoding import decode
from xref.languages.detection import detect
from xref.model.facts import Decl, SyntaxSettings
from xref.model.languages import LANGUAGES

_C_KINDS = "function class struct union enum typedef"
# For each of xref's languages, the parser of Ctags, and those of its kinds that are functions or types.
_PARSERS = {
    "asm": ("Asm", "label"),
    "c": ("C", _C_KINDS),
    "cmake": ("CMake", "function macro"),
    "cpp": ("C++", _C_KINDS),
    "csharp": ("C#", "class struct interface enum method typedef"),
    "cuda": ("CUDA", _C_KINDS),
    "cython": ("Python", "class function member"),
    "fortran": ("Fortran", "function subroutine entry program module submodule type interface"),
    "glsl": ("C", _C_KINDS),
    "go": ("Go", "func struct interface type talias"),
    "hlsl": ("C++", _C_KINDS),
    "java": ("Java", "class interface enum method"),
    "javascript": ("JavaScript", "class function method generator"),
    "kconfig": ("Kconfig", "config"),
    "kotlin": ("Kotlin", "class interface object method typealias"),
    "lua": ("Lua", "function"),
    "metal": ("C++", _C_KINDS),
    "objc": ("ObjectiveC", "function method class interface implementation protocol struct enum typedef"),
    "opencl": ("C", _C_KINDS),
    "perl": ("Perl", "subroutine package"),
    "php": ("PHP", "class interface trait function"),
    "protobuf": ("Protobuf", "message enum service rpc"),
    "python": ("Python", "class function member"),
    "ruby": ("Ruby", "class module method singletonMethod"),
    "rust": ("Rust", "function method struct enum interface typedef"),
    "shell": ("Sh", "function"),
    "starlark": ("Python", "function"),
    "systemverilog": (
        "SystemVerilog",
        "function task module class interface package program typedef struct enum",
    ),
    "typescript": ("TypeScript", "class interface enum function method alias"),
}
_LAST_NAME = re.compile(r"[\w$]+(?=\W*$)")
_UNNAMED = ("<lambda>", "<anonymous>", "Companion")
"""Ctags makes up these names for Kotlin."""
_SETTINGS = SyntaxSettings()


class Tag(NamedTuple):
    path: str
    line: int
    name: str
    kind: str


def _texts(tree: Path, language: str, limit: int, seed: int) -> Iterator[tuple[str, bytes]]:
    """The files of a language, in a seeded order."""
    paths = sorted(Path(folder, name) for folder, _, names in os.walk(tree) for name in names)
    random.Random(seed).shuffle(paths)
    for path in paths:
        if limit and path.is_file() and not path.is_symlink() and ".git" not in path.parts:
            with path.open("rb") as file:
                is_wanted = detect(path.name, file.read(32 * 1024), {}) == language
            if is_wanted and (decoded := decode(path.read_bytes(), "")):
                limit -= 1
                yield path.relative_to(tree).as_posix(), decoded.text


def _tags(tree: Path, paths: list[str], parser: str, kinds: list[str]) -> Iterator[Tag]:
    options = ["--output-format=json", "--fields=+nK", "--extras=-{anonymous}", f"--language-force={parser}"]
    options += ["-D", "layout(...)="] * (parser == "C")  # Or it takes GLSL's qualifier for a function.
    command = ["ctags", "--options=NONE", "--quiet", *options, "--sort=no", "-f", "-", "-L", "-"]
    output = subprocess.run(
        command, input="\n".join(paths).encode(), cwd=tree, capture_output=True, check=True
    )
    for line in output.stdout.decode(errors="replace").splitlines():
        tag = json.loads(line)
        if tag.get("kind") in kinds and tag["name"] not in _UNNAMED:
            yield Tag(tag["path"], tag["line"], tag["name"], tag["kind"])


def _last_name(name: str) -> str:
    """The two tools qualify names differently, and some languages ignore case."""
    if re.match(r"operator\b", name):
        return "operator"
    found = _LAST_NAME.search(name.partition(":")[0] if name.endswith(":") else name)
    return (found[0] if found else name).lower().lstrip("$")


def _is_mistaken(tag: Tag, language: str, text: bytes) -> bool:
    """Ctags takes Kotlin's lambda parameters for methods, and in Lua any line with `function` and `=`."""
    if (language, tag.kind) not in (("kotlin", "method"), ("lua", "function")):
        return False
    name = re.escape(_last_name(tag.name))
    defining = rf"(?i)\bfun(?:ction)?\s[^=]*{name}\W*[(<]|{name}\s*=\s*function\b"
    return not re.search(defining, text.split(b"\n")[tag.line - 1].decode(errors="replace"))


def _lines_of_head(decl: Decl, text: bytes) -> range:
    before, after = text.count(b"\n", decl.start, decl.offset), text.count(b"\n", decl.offset, decl.head_end)
    return range(decl.line - before, decl.line + after + 2)


@click.command(help=__doc__)
@click.argument("tree", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("language", type=click.Choice(sorted(LANGUAGES)))
@click.option("--limit", default=-1, help="Take a sample of this many files.")
@click.option("--seed", default=0, help="Chooses the sample.")
@click.option("--parser", default="", help="The language that Ctags is told.")
@click.option("--kinds", default="", help="The kinds of Ctags to count, with spaces between them.")
@click.option("--misses", is_flag=True, help="List the tags that xref lacks.")
def main(tree: Path, language: str, limit: int, seed: int, parser: str, kinds: str, misses: bool) -> None:
    usual_parser, usual_kinds = _PARSERS.get(language, ("", ""))
    parser, kinds = parser or usual_parser, kinds or usual_kinds
    if not (parser and kinds):
        raise click.UsageError(f"no parser of Ctags is known for {language}; give --parser and --kinds")
    texts = dict(_texts(tree, language, limit, seed))
    roles: dict[tuple[str, str, int], set[str]] = {}
    reading.extract(b"", language, "", _SETTINGS)  # Loads the grammar.
    started = time.process_time()
    facts = {path: reading.extract(text, language, path, _SETTINGS) for path, text in texts.items()}
    seconds = time.process_time() - started
    for path, text in texts.items():
        for decl in facts[path].decls:
            for line in _lines_of_head(decl, text):
                roles.setdefault((path, _last_name(decl.name), line), set()).add(decl.role)
    count: Counter[str] = Counter()
    for tag in sorted(_tags(tree, list(texts), parser, kinds.split())):
        if _is_mistaken(tag, language, texts[tag.path]):
            continue
        found = roles.get((tag.path, _last_name(tag.name), tag.line), set())
        outcome = next((role for role in ("definition", "declaration") if role in found), "missing")
        count[outcome] += 1
        if misses and outcome != "definition":
            click.echo(f"{tag.path}:{tag.line}: {outcome}: {tag.kind} {tag.name}")
    if not (total := count.total()):
        raise click.ClickException(f"Ctags finds nothing in {len(texts)} files of {language}")
    megabytes = sum(map(len, texts.values())) / 1e6
    click.echo(
        f"{language}: {count['definition'] / total:.1%} of {total:,} tags are definitions, and "
        f"{count['declaration'] / total:.1%} declarations without a body; {len(texts):,} files, "
        f"{megabytes:.1f} MB, {megabytes / seconds:.1f} MB per CPU-second"
    )


if __name__ == "__main__":
    main()
