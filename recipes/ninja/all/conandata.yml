# Written by `tlpkg sync`, from sources.toml and patches/.
sources:
  1.13.2:
    x86_64:
    - project: ninja
      file: ninja-1.13.2-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl
      sha256: 65a24341b5ac09fcadcc37082660be40a94174e51a937fabf6e2cae26225fa2c
    aarch64:
    - project: ninja
      file: ninja-1.13.2-py3-none-manylinux2014_aarch64.manylinux_2_17_aarch64.whl
      sha256: d775a5e43e9088f507a6250d57fcf5678eb31268c545feb5064ffeee33735622
