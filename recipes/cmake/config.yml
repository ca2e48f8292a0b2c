# Written by `tlpkg sync`, from sources.toml and patches/.
versions:
  4.5.2:
    folder: all
