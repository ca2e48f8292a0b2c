"""Roots that all of xdist's workers use, so that dnf installs each once."""

import fcntl
import pickle
from contextlib import ExitStack, contextmanager


@contextmanager
def shared_roots(cache):
    """Gives get(key, make). The worker that first asks for a root makes it, and removes it at the end."""
    with ExitStack() as mine, (cache.path / "users").open("w") as users:

        def get(key, make):
            def store(folder):
                (folder / "root").write_bytes(pickle.dumps(mine.enter_context(make())))
                made.append(key)

            return pickle.loads((cache.entry("roots", key, store) / "root").read_bytes())

        made = []
        fcntl.flock(users, fcntl.LOCK_SH)
        try:
            yield get
        finally:
            # Waits for the other workers' last tests.
            fcntl.flock(users, fcntl.LOCK_UN)
            fcntl.flock(users, fcntl.LOCK_EX)
            for key in made:
                cache.discard(cache.path / "roots" / key)
