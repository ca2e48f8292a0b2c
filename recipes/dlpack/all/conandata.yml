# Written by `tlpkg sync`, from sources.toml and patches/.
sources:
  '1.3':
    project: tilelang
    file: tilelang-0.1.16.tar.gz
    sha256: d742f040d2bc310b94882cf08981225501acadd166fdccd0c86f308fdfcfbb71
    root: 3rdparty/tvm/3rdparty/tvm-ffi/3rdparty/dlpack
    include:
    - LICENSE
    - include
