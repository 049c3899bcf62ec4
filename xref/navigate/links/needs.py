"""What one file's links may rest on in other files, spelled as keys.

`asking` notes the keys that a resolver asks for, and `offers` tells which of them a change of files touches.
"""

EVERY_WALK = "includes of any file"


def declarations(family: str, name: str) -> str:
    return f"name {family} {name}"


def shape(container: str) -> str:
    """What a class is made of, as opposed to the methods that it has."""
    return f"shape {container}"


def directives_in(namespace: str) -> str:
    """The `using namespace` lines that headers have there."""
    return f"using {namespace}"


def head(path: str) -> str:
    """A file's own `using namespace` lines, and its module."""
    return f"head {path}"


def walk(path: str) -> str:
    """All that a file includes, also through others."""
    return f"includes {path}"


def includers(file_name: str) -> str:
    return f"includers {file_name}"


def outline(path: str) -> str:
    return f"outline {path}"


def text(path: str) -> str:
    return f"text {path}"


def stem(family: str, name: str) -> str:
    """Which files and folders of a family are called so, up to the first dot."""
    return f"stem {family} {name.rpartition('/')[2].partition('.')[0]}"
