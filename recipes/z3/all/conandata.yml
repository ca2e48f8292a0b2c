# Written by `tlpkg sync`, from sources.toml and patches/.
sources:
  4.15.4:
    x86_64:
    - project: z3-solver
      file: z3_solver-4.15.4.0-py3-none-manylinux_2_17_x86_64.manylinux2014_x86_64.whl
      sha256: 7e103a6f203f505b8b8b8e5c931cc407c95b61556512d4921c1ddc0b3f41b08e
    aarch64:
    - project: z3-solver
      file: z3_solver-4.15.4.0-py3-none-manylinux_2_34_aarch64.whl
      sha256: 62c7e9cbdd711932301f29919ad9158de9b2f58b4d281dd259bbcd0a2f408ba1
license:
  4.15.4:
    project: z3-solver
    file: z3_solver-4.15.4.0.tar.gz
    sha256: 928c29b58c4eb62106da51c1914f6a4a55d0441f8f48a81b9da07950434a8946
    root: core
    include:
    - LICENSE.txt
