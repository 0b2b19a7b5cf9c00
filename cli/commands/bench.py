"""meadowgym bench"""

import json

import click


@click.command("bench")
@click.argument("sections", nargs=-1, metavar="[SECTION]...")
@click.option("--quick", is_flag=True, help="Rough figures from short samples; unless named, the first four.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every sample, in place of the table.")
@click.option("--plot", metavar="FILE", help="Also draw the figures, as .png, .svg or .pdf.")
@click.option("--device", metavar="NAME", default="cpu", help="With cuda, measure on that GPU.")
def command(sections: tuple[str, ...], quick: bool, as_json: bool, plot: str | None, device: str) -> None:
    """Measure our speed beside Pgx, OpenSpiel and PettingZoo.

    SECTION is batched, playouts, search, network_search, aec, ppo, selfplay, prompts, startup, compile,
    threads, large_batch or scaling. By default all run, which takes about ten minutes and needs an idle
    machine. The peers come with the bench extra. A GPU has the sections batched and selfplay.
    """
    from ...benchmarks.statistics.plots import check_plot_path
    from ...benchmarks.throughput import report
    from ...benchmarks.throughput.plot import save_plot

    if plot is not None:
        check_plot_path(plot)
    measured = report.run(sections, quick, lambda title: click.echo(f"measuring: {title}", err=True), device)
    click.echo(json.dumps(measured, indent=1) if as_json else report.text(measured))
    if plot is not None:
        save_plot(measured, plot)
