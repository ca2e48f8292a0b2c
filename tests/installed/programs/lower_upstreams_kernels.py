"""A pytest plug-in that lowers the kernels of upstream's tests and examples, in place of running them.

The first few kernels of each file are lowered for every architecture, each into a file under
$LOWERED that holds its source or the kind of its error. No GPU is needed.
"""

import json
import os
import re
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import quote

import pytest

os.environ.update(TILELANG_DISABLE_CACHE="1", TILELANG_DEFAULT_TARGET='{"kind": "cuda", "arch": "sm_90a"}')

import tilelang  # noqa: E402
from export import target_for  # noqa: E402
from tilelang.backend.module import create_backend_context  # noqa: E402

ARCHITECTURES = ("sm_75", "sm_80", "sm_89", "sm_90a", "sm_100a", "sm_120a", "gfx942")
KERNELS_PER_FILE = 1
LOWERING = sys.modules["tilelang.engine.lower"]
lower = LOWERING.lower_with_context
lowered = Counter()


def without_numbers(source):
    """Upstream numbers and places the reductions' workspaces in another order on each run."""
    return re.sub(r"\bworkspace_\d+", "workspace", source)


def source_for(function, architecture):
    context = create_backend_context(target_for(architecture), "c", "tvm_ffi")
    try:
        with context.target:
            return {"source": without_numbers(lower(function, context).kernel_source)}
    except Exception as error:
        return {"error": type(error).__name__}


def pytest_collection_modifyitems(items):
    """Most are marked as needing a GPU."""
    for node in {node for item in items for node in item.listchain()}:
        node.own_markers[:] = [marker for marker in node.own_markers if marker.name != "skipif"]


@pytest.fixture(autouse=True)
def _lower_and_stop(request, monkeypatch):
    def intercept(function, *_, **__):
        if lowered[request.path] < KERNELS_PER_FILE:
            lowered[request.path] += 1
            sources = {architecture: source_for(function, architecture) for architecture in ARCHITECTURES}
            name = quote(request.node.nodeid, safe="")[:200]
            Path(os.environ["LOWERED"], name).write_text(json.dumps({"by": tilelang.__file__, **sources}))
        pytest.skip("lowered")

    if lowered[request.path] >= KERNELS_PER_FILE:
        pytest.skip("this file has had its turn")
    monkeypatch.setattr(LOWERING, "lower_with_context", intercept)
