# Written by `tlpkg sync`, from sources.toml and patches/.
versions:
  '13.0':
    folder: all
