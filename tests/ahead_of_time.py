"""What tilelang_add_kernel must do, with the RPMs and with Conan alike."""

import shutil

from tests.support import PROJECT_DIR, SAXPY_OUTPUT, replace_in


def check_ahead_of_time_example(folder, run, *definitions):
    """`run` runs a command in `folder`."""
    sources = shutil.copytree(PROJECT_DIR / "examples", folder / "my examples")
    # The kernel's file imports the one that will change.
    (sources / "kernels.py").rename(sources / "helper.py")
    (sources / "kernels.py").write_text("from helper import saxpy\n")
    run("cmake", "-G", "Ninja", "-S", "my examples/ahead-of-time", "-B", "build", *definitions)

    def build_and_run():
        return "Compiling the TileLang kernel" in run("cmake", "--build", "build"), run(
            "build/app", "build/saxpy.so"
        )

    assert build_and_run() == (True, SAXPY_OUTPUT)
    assert build_and_run() == (False, SAXPY_OUTPUT)
    replace_in(sources / "helper.py", "+ Y[x * block + i]", "- Y[x * block + i]")
    assert build_and_run() == (True, "-8 -16 -24 -32\n")
