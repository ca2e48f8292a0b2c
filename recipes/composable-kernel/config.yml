# Written by `tlpkg sync`, from sources.toml and patches/.
versions:
  1.2.0:
    folder: all
