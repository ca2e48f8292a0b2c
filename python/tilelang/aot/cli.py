"""Compile TileLang kernels ahead of time, to a file that the runtime loads. Needs no GPU."""

import argparse
import os
import re
import signal
import sys
from collections import Counter
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import tilelang
from tilelang import env

from . import toolchain
from .architectures import target_for
from .arguments import converted
from .build import Resources, build
from .cache import Cache
from .depfile import format_depfile
from .errors import BuildError
from .files import EXECUTABLE, write_whole
from .hidden_modules import Hidden, restarting_for
from .library import write_library
from .manifest import read_manifest
from .plan import Tracer, plan
from .request import Request, Typed
from .workers import usable_cores, usable_memory

USAGE = """%(prog)s -a ARCHITECTURE... -o FILE [option]... SOURCE KERNEL [NAME=VALUE]...
       %(prog)s --library MANIFEST -o FILE [option]...
       %(prog)s --tune [--remote COMMAND] ..., where -o is optional"""
TUNED = "--after-tuning"


def _architecture(text: str) -> str:
    try:
        target_for(text)
    except BuildError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text


def _keyword(text: str) -> tuple[str, Typed]:
    name, equals, value = text.partition("=")
    if not equals or not name.isidentifier():
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VALUE")
    return name, Typed(value)


def _count(text: str) -> int:
    if not re.fullmatch("[1-9][0-9]*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not a positive number")
    return int(text)


def _size(text: str) -> int:
    match = re.fullmatch(r"([0-9]+(?:\.[0-9]+)?) ?([MGT])(?:i?B)?", text, re.IGNORECASE)
    if not match or not float(match[1]):
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 800M or 16G")
    return int(float(match[1]) * (1 << {"M": 20, "G": 30, "T": 40}[match[2].upper()]))


def _parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tilelang-compile", usage=USAGE, description=__doc__)
    add = parser.add_argument
    add("source", nargs="?", metavar="SOURCE", help="a Python file, or a module's name")
    add(
        "kernel",
        nargs="?",
        metavar="KERNEL",
        help="its T.prim_func, function that returns one, or @tilelang.jit",
    )
    add("arguments", nargs="*", type=_keyword, metavar="NAME=VALUE", help="for that function")
    add("--library", type=Path, metavar="MANIFEST", help="build the kernels that this TOML file lists")
    add(
        "-a",
        "--architecture",
        action="append",
        default=[],
        type=_architecture,
        help="cpu, sm_90a, gfx942, ...",
    )
    add("-o", "--output", type=Path, metavar="FILE")
    add("--out-idx", type=int, action="append", metavar="INDEX", help="a parameter that is an output")
    add("--depfile", type=Path, metavar="FILE", help="list what the build has read here, for make or Ninja")
    add("-j", "--jobs", type=_count, metavar="COUNT", help="kernels at once (default: one for each core)")
    add("--memory", type=_size, metavar="SIZE", help="for those kernels together (default: what is free)")
    add(
        "--cache-dir", type=Path, metavar="FOLDER", help="keep compiled kernels here, not in TileLang's cache"
    )
    add("--no-cache", action="store_true", help="compile every kernel, and keep none")
    add("--nvcc", action="store_true", help="use nvcc even where NVRTC is installed")
    add("-q", "--quiet", action="store_true", help="show no progress")
    add("--version", action="version", version=f"%(prog)s {tilelang.__version__}")
    add = parser.add_argument_group("autotuned kernels").add_argument
    add("--winners", type=Path, metavar="FILE", help="the configurations that tuning has chosen")
    add("--tune", action="store_true", help="choose those that it lacks, by timing them on a device")
    add("--retune", action="store_true", help="the same, for those that it has too")
    add("--remote", metavar="COMMAND", help="reach the device so, as in 'ssh gpu-host tilelang-rpc'")
    add(
        "--input",
        action="append",
        default=[],
        type=_keyword,
        metavar="NAME=VALUE",
        help="a dynamic size, a scalar or a tensor's .npy file to time the kernel with",
    )
    add(TUNED, action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_intermixed_args()
    options.tune |= options.retune
    if not options.output and (options.depfile or not options.tune):
        parser.error("the following arguments are required: -o/--output")
    if not options.tune and (options.remote is not None or options.input):
        parser.error("--remote and --input go with --tune")
    if options.remote is not None and not options.remote.strip():
        parser.error("--remote is empty")
    if options.library and (options.source or options.out_idx or options.input):
        parser.error("with --library, kernels, their out_idx and their inputs belong in the manifest")
    if not options.library and not (options.kernel and options.architecture):
        parser.error("give -a, SOURCE and KERNEL, or --library")
    for pairs in (options.arguments, options.input):
        if twice := [name for name, count in Counter(name for name, _ in pairs).items() if count > 1]:
            parser.error(f"{twice[0]} is given twice")
    return options


def _requests(options: argparse.Namespace) -> list[Request]:
    if options.library:
        requests = read_manifest(options.library, options.architecture)
    else:
        inputs = {name: converted(name, value, None) for name, value in options.input}
        asked = {"arguments": dict(options.arguments), "out_idx": options.out_idx, "inputs": inputs}
        requests = [
            Request(None, options.source, options.kernel, architecture, **asked)
            for architecture in dict.fromkeys(options.architecture)
        ]
    if options.winners:
        winners = options.winners.absolute() if options.library else options.winners
        requests = [replace(each, winners=winners) for each in requests]
    if options.nvcc:
        return [
            replace(each, pass_configs=each.pass_configs | {"tl.cuda_compiler": "nvcc"}) for each in requests
        ]
    return requests


def _refuse_overwriting(outputs: list[Path], inputs: Iterable[Path]) -> None:
    if len({os.path.realpath(output) for output in outputs}) < len(outputs):
        raise BuildError(f"{outputs[0]} cannot be both the output and the depfile")
    for output in outputs:
        if output.is_dir():
            raise BuildError(f"cannot write {output}: it is a folder")
        # A source may be imported only later, or under another condition.
        if output.is_file() and (output.suffix in (".py", ".toml") or any(map(output.samefile, inputs))):
            raise BuildError(f"will not overwrite {output}, which is a source")


def _cache_folder(options: argparse.Namespace) -> Path | None:
    if options.no_cache or not env.is_cache_enabled():
        return None
    return Path(options.cache_dir or Path(env.get_cache_write_dir(), "exports")).absolute()


def _resources(options: argparse.Namespace, cache: Path | None, shows_progress: bool) -> Resources:
    cores, memory = options.jobs or usable_cores(), options.memory or usable_memory()
    return Resources(cores, memory, Cache(cache) if cache else None, shows_progress)


def _tune(
    options: argparse.Namespace, requests: list[Request], tracer: Tracer, hidden: Hidden, start: Path
) -> None:
    # A plain build has no use for these.
    from .tuning import run
    from .tuning.bench_process import BenchProcess

    cache = _cache_folder(options)
    settings = run.Options(options.remote, options.retune, bool(options.architecture), options.quiet, cache)
    with closing(BenchProcess(options.remote, start)) as bench:
        with restarting_for(hidden, start):
            subjects = run.pending(run.find_subjects(requests, tracer), bench, settings)
        if subjects:
            run.tune(subjects, tracer, bench, _resources(options, cache, False), settings)


def _start_again_to_build(start: Path) -> None:
    """The user's Python has run out of turn, which could make the file differ from a plain build's."""
    launcher = sys.orig_argv[: len(sys.orig_argv) - len(sys.argv) + 1]
    sys.stdout.flush()
    os.chdir(start)
    os.execv(sys.executable, [*launcher, TUNED, *sys.argv[1:]])


def _run(options: argparse.Namespace, hidden: Hidden) -> None:
    start, requests, cache = Path.cwd(), _requests(options), _cache_folder(options)
    outputs = [path for path in (options.output, options.depfile) if path]
    # A manifest's paths, and those that its sources open, start at its own folder.
    folder = options.library.absolute().parent if options.library else start
    tracer = Tracer()
    os.chdir(folder)
    if options.tune and not options.after_tuning:
        _tune(options, requests, tracer, hidden, start)
        if options.output:
            _start_again_to_build(start)
        return
    with restarting_for(hidden, start):
        variants = plan(requests, tracer)
    inputs = tracer.sources.inputs().union(*(toolchain.files(variant.program.kind) for variant in variants))
    inputs |= {folder / request.winners for request in requests if request.winners}
    inputs |= {start / options.library} if options.library else set()
    _refuse_overwriting([start / path for path in outputs], inputs)

    is_library = bool(options.library) or len(variants) > 1
    made = build(variants, _resources(options, cache, is_library and not options.quiet))

    os.chdir(start)
    headers = {header for each in made for header in each.headers}
    _refuse_overwriting(outputs, headers)
    # First, since an output without its depfile would never be made again.
    if options.depfile:
        write_whole(options.depfile, [format_depfile(options.output, inputs | headers)])
    if is_library:
        signatures = (variant.program.signature for variant in variants)
        write_library(options.output, list(zip(signatures, (each.code for each in made), strict=True)))
    else:
        write_whole(options.output, [made[0].code], EXECUTABLE)


def main(hidden: Hidden) -> None:
    options = _parse()
    # A parent that ignores this would hide the compilers' failures.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    # As an exception, it stops the workers and removes their files.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        _run(options, hidden)
    except (RuntimeError, OSError) as error:
        sys.exit(f"tilelang-compile: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
