# Written by `tlpkg sync`, from sources.toml and patches/.
sources:
  1.2.0:
    project: tilelang
    file: tilelang-0.1.13.tar.gz
    sha256: 5fd0ec87204e576634bd70630f6a8f846c22104726351e46474b963a3e8a9923
    root: 3rdparty/composable_kernel
    include:
    - include/ck
    - include/ck_tile
