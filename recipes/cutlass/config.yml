# Written by `tlpkg sync`, from sources.toml and patches/.
versions:
  4.1.0:
    folder: all
