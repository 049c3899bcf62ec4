"""Options that several commands share."""

import click

index_option = click.option(
    "--index",
    metavar="DIR",
    envvar="XREF_INDEX",
    show_envvar=True,
    help="The index's folder, or the URL of an OpenSearch index. Default: the nearest .xref folder.",
)
config_option = click.option(
    "--config",
    metavar="FILE",
    type=click.Path(dir_okay=False),
    help="The settings file. Default: xref.toml in the root.",
)
revisions_option = click.option(
    "--revisions",
    multiple=True,
    metavar="GLOB",
    help="Index these branches and tags too. Repeat it for more. The index remembers them; '' is none.",
)
server_option = click.option(
    "--server",
    metavar="URL",
    help="Ask a running xref server instead of a local index. Its token is taken from $XREF_TOKEN.",
)
