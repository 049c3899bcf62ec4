"""`xref token`: the administrator's commands for personal tokens."""

import time

import click

from xref.cli.options import index_option
from xref.cli.terminal import harmless
from xref.location import find_index
from xref.store import open_engine
from xref.tokens import PersonalToken, PersonalTokens


@click.group("token")
def token_command() -> None:
    """Issue, list and revoke the personal tokens of editors, scripts and agents.

    Run it as the index's owner. Every server of the index follows at its next request.
    """


@token_command.command()
@click.argument("user")
@click.option(
    "--group", "groups", multiple=True, metavar="NAME", help="A group of the user. Repeat it for more."
)
@click.option("--label", default="", help="What the token is for.")
@click.option(
    "--days", type=click.IntRange(0, 36_500), default=365, show_default=True, help="0 never expires."
)
@index_option
def issue(user: str, groups: tuple[str, ...], label: str, days: int, index: str | None) -> None:
    """Print a new token that reads what USER may. It cannot be shown again."""
    token, secret = _tokens(index).issue(user, groups, label, days)
    click.echo(f"issued {_described(token)}", err=True)
    click.echo(secret)


@token_command.command("list")
@index_option
def list_tokens(index: str | None) -> None:
    """One line for each token: id, user, groups, dates and label."""
    for token in _tokens(index).all():
        click.echo(_described(token))


@token_command.command()
@click.argument("id_", metavar="[ID]", required=False)
@click.option("--user", help="Revoke all of this user's tokens.")
@index_option
def revoke(id_: str | None, user: str | None, index: str | None) -> None:
    """Revoke the token that has this ID."""
    if (id_ is None) == (user is None):
        raise click.UsageError("Give either a token's id, or --user.")
    for token in _tokens(index).revoke(id_, user):
        click.echo(f"revoked {_described(token)}")


def _tokens(index: str | None) -> PersonalTokens:
    return PersonalTokens(open_engine(find_index(None, index)))


def _described(token: PersonalToken) -> str:
    def day(moment: float) -> str:
        return time.strftime("%Y-%m-%d", time.localtime(moment))

    expires = token.expires
    end = (
        "never expires"
        if expires is None
        else f"{'expired' if expires <= time.time() else 'until'} {day(expires)}"
    )
    groups = ",".join(token.groups) or "-"
    return harmless(f"{token.id}  {token.user}  {groups}  {day(token.issued)}, {end}  {token.label}".rstrip())
