"""Small git repositories for tests, with the same hashes and dates on every run."""

import os
import subprocess

from tests.support import write_tree

START = 1_700_000_000


class Repo:
    def __init__(self, root, *init_flags):
        self.root = root
        self.time = START
        root.mkdir(parents=True, exist_ok=True)
        if not (root / ".git").exists():
            self.git("init", "--template=", "-b", "main", *init_flags)

    def git(self, *arguments, author="Author One", stdin=None):
        identity = {"NAME": author, "EMAIL": "one@example.org", "DATE": f"{self.time} +0100"}
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            **{
                f"GIT_{who}_{key}": value
                for who in ("AUTHOR", "COMMITTER")
                for key, value in identity.items()
            },
        }
        command = ["git", "-c", "protocol.file.allow=always", *map(str, arguments)]
        done = subprocess.run(command, cwd=self.root, env=environment, input=stdin, capture_output=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode(errors="replace").strip()

    def commit(self, message, files=None, author="Author One"):
        """Write the files, commit the whole tree a minute after the last commit, and give the hash."""
        write_tree(self.root, files or {})
        self.time += 60
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-F", "-", author=author, stdin=message.encode())
        return self.git("rev-parse", "HEAD")

    def move(self, old, new, message="Move a file"):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        self.git("mv", "--", old, new)
        return self.commit(message)
