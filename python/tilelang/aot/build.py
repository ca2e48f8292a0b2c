"""Compiles the variants that the cache lacks."""

import gc
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from . import nvrtc
from .cache import Cache, key_of
from .plan import Variant
from .shared_object import SharedObject, compile_program
from .workers import run_all


@dataclass(frozen=True)
class Resources:
    cores: int
    memory: int
    cache: Cache | None
    shows_progress: bool


def _family(variant: Variant) -> str:
    """Kernels of one family can use the same precompiled headers."""
    program = variant.program
    return repr(
        (variant.request.architecture, program.flags, bool(program.pass_configs.get("tl.enable_fast_math")))
    )


def prepare_workers(kinds: Collection[str]) -> None:
    """What they will share, for targets of these kinds."""
    if "cuda" in kinds and (library := nvrtc.find()):
        nvrtc.load(library)
    # Or each worker's collector would copy the pages that it shares with this process.
    gc.freeze()
    gc.enable()


def compile_variant(variant: Variant, scratch: Path, *, shares_headers: bool) -> SharedObject:
    """In a worker."""
    # So that a worker that is stopped leaves nothing behind.
    tempfile.tempdir = os.environ["TMPDIR"] = os.fspath(scratch)
    variant.install_callbacks()
    return compile_program(variant.program, scratch if shares_headers else None)


def build(variants: Sequence[Variant], resources: Resources) -> list[SharedObject]:
    cache = resources.cache
    keys = {variant: key_of(variant.program) for variant in variants if cache and variant.is_cacheable}
    made = {variant: found for variant, key in keys.items() if cache and (found := cache.load(key))}
    missing = [variant for variant in variants if variant not in made]
    if resources.shows_progress and made:
        print(f"[{len(made)}/{len(variants)}] from the cache", file=sys.stderr)
    families = Counter(map(_family, missing))
    prepare_workers({variant.program.kind for variant in missing})
    with tempfile.TemporaryDirectory(prefix="tilelang-") as scratch:

        def work(variant: Variant) -> SharedObject:
            return compile_variant(variant, Path(scratch), shares_headers=families[_family(variant)] > 1)

        with closing(run_all(missing, work, resources.cores, resources.memory)) as results:
            for variant, result in results:
                made[variant] = result
                if cache and variant in keys:
                    cache.store(keys[variant], variant.program, result)
                if resources.shows_progress:
                    print(f"[{len(made)}/{len(variants)}] {variant}", file=sys.stderr)
    if cache and missing:
        cache.remove_unused()
    return [made[variant] for variant in variants]
