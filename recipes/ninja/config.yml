# Written by `tlpkg sync`, from sources.toml and patches/.
versions:
  1.13.2:
    folder: all
