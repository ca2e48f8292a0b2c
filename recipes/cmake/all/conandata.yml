# Written by `tlpkg sync`, from sources.toml and patches/.
sources:
  4.5.2:
    x86_64:
    - project: cmake
      file: cmake-4.5.2-py3-none-manylinux2014_x86_64.manylinux_2_17_x86_64.whl
      sha256: 5e0d6b0a0e2a1feef1d9e6d5b902cc50778adffd5f1b0117981a50da08cb01cb
    aarch64:
    - project: cmake
      file: cmake-4.5.2-py3-none-manylinux2014_aarch64.manylinux_2_17_aarch64.whl
      sha256: 604b73941c2aea0996cdde82b60aaf010fc2b2af20a576d0ad1c60aa8f0accc2
