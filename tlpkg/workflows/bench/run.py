"""Runs the groups of benchmarks, and writes their table and chart."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from tlpkg.core import report
from tlpkg.core.errors import TlpkgError
from tlpkg.core.files import write_text
from tlpkg.core.ledger import Ledger
from tlpkg.project.workspace import Workspace
from tlpkg.rpm.repository import Repository
from tlpkg.workflows.bench import building, commands, loop, product
from tlpkg.workflows.bench.measure import Row

GROUPS = {
    "size": product.size_rows,
    "product": product.speed_rows,
    "library": product.library_rows,
    "build": building.rows,
    "loop": loop.rows,
    "commands": commands.rows,
}


def run_benchmarks(workspace: Workspace, groups: Sequence[str]) -> list[report.Table]:
    """The table and the chart also show what earlier runs left of the other groups."""
    if not {"tilelang-cuda", "tilelang-rocm"} <= set(Repository.open(workspace.dist).binaries):
        raise TlpkgError("the benchmarks need a build of every package; run `tlpkg build` first")
    folder = Ledger(workspace.dist).claim("bench")
    for name in groups or GROUPS:
        write_text(
            folder / f"{name}.json", json.dumps([asdict(row) for row in GROUPS[name](workspace)], indent=2)
        )
    measured = [folder / f"{name}.json" for name in GROUPS if (folder / f"{name}.json").exists()]
    rows = [Row(**fields) for path in measured for fields in json.loads(path.read_text())]
    compared = [row for row in rows if row.ratio]
    tables = [
        report.Table("compared", [_columns(row) for row in compared]),
        report.Table(
            "timed", [{"what": row.what, "unit": row.unit, "ours": row.ours} for row in rows if not row.ratio]
        ),
    ]
    write_text(folder / "table.md", "\n".join(_markdown(table) for table in tables if table.rows))
    _draw(compared, folder / "chart.svg")
    return tables


def _columns(row: Row) -> dict[str, object]:
    met = row.ratio >= row.goal if row.ratio and row.goal else None
    return {
        "what": row.what,
        "unit": row.unit,
        "ours": row.ours,
        "theirs": row.theirs,
        "against": row.against,
        "ratio": row.ratio,
        "goal": row.goal,
        "met": met,
    }


def _markdown(table: report.Table) -> str:
    lines = [list(map(report.heading, table.rows[0])), ["---"] * len(table.rows[0])]
    lines += [[report.cell(*item) for item in row.items()] for row in table.rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _draw(rows: Sequence[Row], path: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 1.2 + 0.28 * len(rows)), layout="constrained")
    axes = figure.subplots()
    names = [row.what for row in rows]
    colours = ["tab:orange" if _columns(row)["met"] is False else "tab:blue" for row in rows]
    ratios = [row.ratio or 1 for row in rows]
    axes.barh(names, [ratio - 1 for ratio in ratios], left=1, color=colours)
    axes.plot([row.goal or math.nan for row in rows], names, "k|", markersize=13)
    for number, (row, ratio) in enumerate(zip(rows, ratios, strict=True)):
        axes.annotate(
            f"{report.cell('', float(ratio))}×",
            (max(ratio, row.goal or 1), number),
            (5, 0),
            textcoords="offset points",
            va="center",
        )
    axes.set(
        xscale="log", xlabel="times better (log scale); the tick is the goal, and orange falls short of it"
    )
    axes.margins(x=0.1, y=0.01)
    axes.invert_yaxis()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "tlpkg"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
