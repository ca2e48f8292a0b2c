# Written by `tlpkg sync`, from sources.toml and patches/.
versions:
  4.15.4:
    folder: all
