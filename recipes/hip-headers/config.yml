# Written by `tlpkg sync`, from sources.toml and patches/.
versions:
  '7.1':
    folder: all
