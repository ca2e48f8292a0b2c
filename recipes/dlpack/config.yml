# Written by `tlpkg sync`, from sources.toml and patches/.
versions:
  '1.3':
    folder: all
