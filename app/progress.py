"""Progress bars, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn


@contextmanager
def progress_bars(shown: bool) -> Iterator[Callable[[str, int, int], None]]:
    """Yields a function to call with a stage's name, its steps done and its steps in all."""
    console = Console(stderr=True, quiet=not shown)
    columns = (TextColumn("{task.description}"), BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn())
    stages: dict[str, TaskID] = {}
    with Progress(*columns, console=console, refresh_per_second=2, disable=not console.is_terminal) as bars:

        def report(stage: str, done: int, steps: int) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage, total=steps)
                if not console.is_terminal:
                    console.print(f"{stage}...", highlight=False, soft_wrap=True)
            bars.update(stages[stage], completed=done, total=steps)

        yield report
