"""Two open projects and a closed one, which touch in every way that xref knows of."""

from click.testing import CliRunner

import xref
from indexer import update_index
from tests.repositories import Repo
from tests.support import make_client, new_location, write_tree
from xref.cli import main

# A request may name the start of a mark. Its end is in the closed project alone.
START, END = "zq7", "w9leak"
MARK = START + END
CLOSED = f"{START}vault{END}"
TOKEN = "the-server-token"

SHARED = "// The same bytes in two projects.\nstatic int both(void) { return 7; }\n"
OPEN_FILES = {
    "app": {
        "main.cpp": """#include "shape.h"
#include "gate.h"
#include "bridge/only.h"
DECLARE_PORT(harbour)
struct Square : Shape { int area() const override { return helper(2); } };
int zq7_open(Shape &shape, Gate gate) { return shape.area() + helper(1) + borrowed() + gate.width; }
int main() { Square square;
  log("the gate is stuck at %d", 3); return zq7_open(square, {}) + both(); }
""",
        "ops.hip": "__global__ void scale(float *y) {}\n",
        "ops.cu": "__global__ void scale(float *x) {}\nvoid run(float *x) { scale<<<1, 1>>>(x); }\n",
        "tool.py": "import keeper\nfrom keeper import lock\n\ndef use():\n    return keeper.lock(lock)\n",
        "both.h": SHARED,
        "README.md": "# App\n",
    },
    "lib": {
        "include/shape.h": "struct Shape { virtual int area() const; };\nint helper(int);\n"
        "#define TWICE(x) 2 * x\n",
        "helper.cpp": '#include "shape.h"\nint helper(int n) { return TWICE(n); }\n',
    },
}
CLOSED_FILES = {
    f"{MARK}.cpp": f"""#include "shape.h"
#include "gate.h"
struct {MARK}Ring : Shape {{ int area() const override {{ return helper(TWICE(3)); }} }};
int {MARK}_call() {{ log("the gate is stuck at %d", 4); run(0); return helper(4) + borrowed(); }}
int borrowed() {{ return {MARK}_call(); }}
""",
    "rival.cpp": f"int helper(int {MARK}) {{ return {MARK}; }}\nint helpen{END};\n",
    "gate.h": f"struct Gate {{ int width; int {MARK}; }};\n#define DECLARE_PORT(n) int n##_{MARK}();\n",
    "inner/only.h": f"int both(int {MARK});\n",
    "ops.hip": f"__global__ void scale(float *{MARK}) {{}}\nvoid go(float *x) {{ scale<<<2, 2>>>(x); }}\n",
    "keeper.py": f"def lock():\n    '''{MARK}'''\n",
    "both.h": SHARED,
    f"{MARK}.bin": b"\0\1\2",
    f"{MARK}.txt": b"caf\xe9 " + MARK.encode(),
    f"{MARK}.rs": f"fn {MARK}() {{}}\n",
}


def headers_of(user="", groups=""):
    named = {"X-Forwarded-User": user, "X-Forwarded-Groups": groups}
    return {"Authorization": f"Bearer {TOKEN}", **{name: text for name, text in named.items() if text}}


def client_of(index, user="", groups=""):
    client = make_client(index, token=TOKEN, trust_proxy=True)
    for name, text in headers_of(user, groups).items():
        client.environ_base["HTTP_" + name.upper().replace("-", "_")] = text
    return client


class Site:
    def __init__(self, scratch, store=None):
        self.scratch, self.store, self.root = scratch, store, scratch / "site"
        self.root.mkdir()
        self.commits = {}
        for name, files in {**OPEN_FILES, CLOSED: CLOSED_FILES}.items():
            own = MARK if name == CLOSED else "zq7_open"
            repo = Repo(scratch / name)
            repo.commit(f"Start {own}", {"gone.c": f"int {own}_gone;\n"}, author=f"Author {own}")
            repo.git("tag", "v1")
            (repo.root / "gone.c").unlink()
            self.commits[name] = repo.commit(f"Add the gate of {own}", files, author=f"Author {own}")
            for tag in ("v2", f"v3{own}"):
                repo.git("tag", tag)
        (scratch / "app/bridge").symlink_to(scratch / CLOSED / "inner")

    def index(self, name, readers=None):
        """With `readers` it has the closed project, and a mirror of that."""
        settings = "revisions = ['v*']\nmirrors.folder = 'mirrors'\nproject_groups.all = ['*']\n"
        settings += "projects.app.root = 'app'\nprojects.lib.root = 'lib'\n"
        if readers:
            settings += f"project_groups.of{MARK} = ['{START}*']\n"
            settings += f"projects.{CLOSED} = {{root = '{CLOSED}', readers = {readers}}}\n"
            settings += f"projects.{MARK}mirror = {{url = '{CLOSED}', readers = {readers}}}\n"
        config = self.scratch / f"{name}.toml"
        config.write_text(settings)
        location = new_location(self.scratch / name, self.store)
        update_index(self.root, location, config=config, jobs=0)
        return xref.Index(location)


class Small:
    """The projects `app` and `vault` as folders of one root, and a settings file beside that."""

    def __init__(self, scratch, files=None, store=None, link=False, **tables):
        self.scratch, self.config, self.link = scratch, scratch / "site.toml", link
        default = {"app/a.c": "int shown;\n", "vault/v.c": f"int {MARK};\n"}
        self.root, self.location = (
            write_tree(scratch / "tree", files or default),
            new_location(scratch, store),
        )
        self.write(**tables)
        self.update(config=self.config, projects=True)
        self.index = xref.Index(self.location)

    def write(self, **tables):
        self.config.write_text("".join(f"[projects.{name}]\n{own}\n" for name, own in tables.items()))

    def update(self, **options):
        return update_index(self.root, self.location, **{"jobs": 0, "link": self.link, **options})

    def seen_by(self, *user):
        return self.index.for_user(*user).status().projects


def run_token(location, *arguments):
    """What the command prints."""
    done = CliRunner().invoke(main, ["token", *arguments, "--index", location])
    assert done.exit_code == 0, done.output
    return done.stdout.strip()
