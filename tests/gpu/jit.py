"""Compile the kernels for ARCHITECTURE, run them through torch, and export them here."""

import json
import sys
from pathlib import Path

import cases
import kernels
import tilelang
import torch

architecture, other_architecture = sys.argv[1:]
programs = {
    "gemm": kernels.gemm(**cases.GEMM),
    "attention": kernels.attention(**cases.ATTENTION),
    "saxpy": kernels.saxpy(),
    "saxpy_l2": kernels.saxpy(keep_in_l2=True),
}
programs |= {f"{name}_out_idx": programs[name] for name in ("gemm", "saxpy")}

compiled = {}
for name, program in programs.items():
    out_idx = [-1] if name.endswith("_out_idx") else None
    compiled[name] = tilelang.compile(program, out_idx=out_idx, target={"kind": "cuda", "arch": architecture})
    compiled[name].export_library(f"{name}.so")
foreign = tilelang.compile(programs["saxpy"], target={"kind": "cuda", "arch": other_architecture})
foreign.export_library("foreign.so")

verdicts = [
    (Path(tilelang.__file__).is_relative_to(Path(__file__).parent), "Python: tilelang is the bundle's"),
    (
        "access_policy_window" in compiled["saxpy_l2"].get_host_source(),
        "Python: saxpy_l2 asks for L2 persistence",
    ),
]
if architecture == "sm_90a":
    verdicts.append(("tma_load" in compiled["gemm"].get_kernel_source(), "Python: gemm loads through TMA"))
for case in cases.cases():
    inputs = [value if isinstance(value, float) else torch.from_numpy(value).cuda() for value in case.inputs]
    if case.kernel.endswith("_out_idx"):
        output = compiled[case.kernel](*inputs)
    else:
        output = torch.zeros(case.expected.shape, dtype=inputs[-1].dtype, device="cuda")
        compiled[case.kernel](*inputs, output)
    verdicts.append(case.verdict("Python", output.cpu().numpy()))
Path("verdicts.json").write_text(json.dumps([(bool(passed), text) for passed, text in verdicts]))
