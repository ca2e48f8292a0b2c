# Written by `tlpkg sync`, from sources.toml and patches/.
versions:
  0.1.16:
    folder: ../..
