# Written by `tlpkg sync`, from sources.toml and patches/.
sources:
  '7.1':
    project: tilelang
    file: tilelang-0.1.16.tar.gz
    sha256: d742f040d2bc310b94882cf08981225501acadd166fdccd0c86f308fdfcfbb71
    root: 3rdparty/hip-headers
    include:
    - include
