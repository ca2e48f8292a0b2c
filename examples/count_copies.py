"""Load the pass in pass/ and run it: python3 count_copies.py build/libcount_copies.so"""

import ctypes
import sys

import kernels
from tilelang import tvm

ctypes.CDLL(sys.argv[1])
count_copies = tvm.get_global_func("example.CountCopies")()
module = count_copies(tvm.IRModule({"gemm": kernels.gemm(1024, 1024, 1024)}))
print(module["gemm"].attrs["copy_count"])
