# Written by `tlpkg sync`, from sources.toml and patches/.
versions:
  0.1.11:
    folder: all
