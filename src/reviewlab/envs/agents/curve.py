"""Plotting a learning curve. Only this module needs the `bench` extra."""

from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from reviewlab.envs.agents.checkpoint import Checkpoint
from reviewlab.runtime.outputs import write_output


def draw_curve(checkpoint: Checkpoint, path: Path) -> None:
    """Writes the plot, in the format of the file's suffix."""
    curve = checkpoint.curve
    episodes = [point.episodes for point in curve]
    figure = Figure(figsize=(6.4, 5.2), layout="constrained")
    reward, rates = figure.subplots(2, sharex=True)
    reward.set_title(f"Q-learning in the {checkpoint.environment} environment, seed {checkpoint.seed}", loc="left")
    reward.plot(episodes, [point.reward for point in curve], ".-")
    reward.set(ylabel="mean reward")
    rates.plot(episodes, [point.solve_rate for point in curve], ".-", label="episodes solved")
    rates.plot(episodes, [point.exploration for point in curve], "--", color="0.55", label="macros chosen at random")
    rates.set(xlabel="episodes", xlim=(0, None), ylim=(0, 1))
    rates.yaxis.set_major_formatter(PercentFormatter(1))
    rates.legend(frameon=False, ncols=2, loc="upper left")
    for axes in (reward, rates):
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(color="0.92")
    figure.savefig(picture := BytesIO(), format=path.suffix[1:].lower(), dpi=130)
    write_output(path, picture.getvalue())
