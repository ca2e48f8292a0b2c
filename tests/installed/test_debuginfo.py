"""With the debug packages, a backtrace has files and lines, and gdb finds the source."""

import re


def backtrace(system, function, *command):
    script = ["set breakpoint pending on", f"break {function}", "run", "backtrace"]
    return system.run("gdb", "--batch", *(f"--eval-command={line}" for line in script), "--args", *command)


def test_runtime(system):
    debugging = system("tilelang-runtime", "tilelang-runtime-debuginfo", "tilelang-debugsource", "gdb")
    output = backtrace(debugging, "tilelang_module_load", "tilelang-run", "absent.so")
    assert re.search(r'#0 .*tilelang_module_load \(path=.*"absent.so".* at .*/c_api\.cc:\d+', output)
    assert re.search(r"^\d+\s+(int tilelang_module_load|const int status)", output, re.MULTILINE)


def test_compiler(system):
    debugging = system("tilelang", "tilelang-debuginfo", "tilelang-debugsource", "gdb")
    [library] = debugging.root.path.glob("usr/lib64/tilelang/libtilelang_compiler.so.*")
    query = "--eval-command=info line tvm::tl::to_CUtensorMapDataType"
    output = debugging.run("gdb", "--batch", query, f"/{library.relative_to(debugging.root.path)}")
    [file] = set(re.findall(r'Line \d+ of "(.*/src/op/utils\.cc)"', output))
    assert "to_CUtensorMapDataType" in (debugging.root.path / file.lstrip("/")).read_text()
