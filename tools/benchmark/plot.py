"""Draws the grid's burst figures."""

from pathlib import Path
from typing import Any


def draw_grid(rows: list[dict[str, Any]], title: str, path: Path) -> None:
    """Each row is named as in "D=64 full S=1024", and each mask and head size gets a panel."""
    from matplotlib import pyplot  # Only a plot needs it.

    panels: dict[str, dict[str, dict[str, float]]] = {}
    for row in rows:
        panel, _, length = row["name"].partition(" S=")
        panels.setdefault(panel, {})[length] = row["burst"]
    figure, axes = pyplot.subplots(2, len(panels) // 2, figsize=(11, 6), sharex=True, sharey=True)
    for axis, (panel, rates) in zip(axes.T.flat, panels.items(), strict=True):
        for name in rows[0]["burst"]:
            values = [burst[name] for burst in rates.values()]
            axis.plot(list(rates), values, "o-", label=name, linewidth=2.5 if name == "fa3" else 1)
        axis.set_title(panel)
        axis.grid(alpha=0.3)
    axes[0, 0].set_ylim(bottom=0)
    axes[0, 0].legend(loc="lower center", fontsize="small", ncols=2)
    figure.supxlabel("Tokens")
    figure.supylabel("TFLOP/s")
    figure.suptitle(title)
    figure.tight_layout()
    figure.savefig(path, dpi=90)
