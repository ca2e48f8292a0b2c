"""Export the saxpy kernel. Needs no GPU.

python3 export.py cpu saxpy.so
python3 export.py sm_90a saxpy.so
python3 export.py gfx942 saxpy.so
"""

import sys

import kernels
import tilelang


def target_for(architecture: str) -> str | dict[str, str]:
    if architecture == "cpu":
        return "c"
    if architecture.startswith("gfx"):
        return {"kind": "hip", "mcpu": architecture}
    return {"kind": "cuda", "arch": architecture}


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    architecture, output = sys.argv[1:]
    tilelang.compile(kernels.saxpy(), target=target_for(architecture)).export_library(output)
