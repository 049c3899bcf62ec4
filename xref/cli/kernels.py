"""`xref kernels`."""

import click

from xref.cli.asking import Asker, limit_option, offset_option, query_command
from xref.cli.completion import complete_query
from xref.cli.navigation import parse_target
from xref.cli.terminal import KIND, NOTE
from xref.facade.kernels import KernelQuestions
from xref.model.kernels import DEFAULT_DEPTH, Kernel, Kernels, LostTrail
from xref.model.symbols import Call

_PAGE = 100
_LOSSES_WITH_PATH = 3


@query_command("kernels", KernelQuestions)
@click.argument("target", shell_complete=complete_query)
@click.option(
    "--depth",
    type=click.IntRange(0),
    default=DEFAULT_DEPTH,
    metavar="N",
    help=f"How many other operators deep to look. Default: {DEFAULT_DEPTH}.",
)
@click.option("--brief", is_flag=True, help="Leave out the paths.")
@click.option("--prefer", metavar="FOLDER", help="A folder that breaks ties.")
@limit_option
@offset_option
def kernels_command(
    asker: Asker[KernelQuestions],
    target: str,
    depth: int,
    brief: bool,
    prefer: str | None,
    limit: str | None,
    offset: int,
) -> None:
    """List the GPU kernels that an operator or a function may launch, likeliest first.

    TARGET is a name, such as torch.lerp or ncclAllReduce, or PATH:LINE:COLUMN. Below each kernel stand
    the calls that lead to it, less those that are shown above. Last come the trails that were lost.
    """
    out, seen, losses = asker.out, set[Call](), list[LostTrail]()

    def ask() -> Kernels:
        return asker.index.kernels(
            parse_target(asker, target),
            depth=depth,
            prefer=prefer and asker.index_path(prefer),
            limit=asker.limit(limit, _PAGE),
            offset=offset,
        )

    def write(item: Kernel | Call, text: str, kind: str = "") -> None:
        doubt = "(possible)" * (item.confidence == "possible")
        notes = "".join(f"  {note}" for note in (out.paint(kind, KIND), out.paint(doubt, NOTE)) if note)
        out.write(f"{out.place(asker.shown(item.path), item.line, item.column)}: {out.paint(text)}{notes}")

    def show(item: Kernel | LostTrail) -> None:
        if isinstance(item, Kernel):
            write(item, item.qualified_name, "kernel")
        else:
            write(item, f"{item.caller} -> {item.callee or '?'}", f"lost: {item.reason}")
            losses.append(item)
        calls = item.via if isinstance(item, Kernel) else item.via[:-1]
        for call in () if brief or len(losses) > _LOSSES_WITH_PATH else calls:
            if call not in seen:
                seen.add(call)
                write(call, f"{'  ' * call.depth}{call.caller} -> {call.callee}")

    def show_rest(answer: Kernels, shown: int) -> None:
        if not answer.starts:
            out.remark(f"xref: {target} names no function, class or operator of this tree")
        elif not (shown or answer.deeper or answer.truncated):
            out.remark("No launch was found.")
        if answer.more:
            out.remark("There are more; --limit all shows them.")
        if answer.deeper:
            out.remark(f"Not followed at --depth {depth}: {answer.deeper_names}.")

    asker.answer(ask, lambda answer: [*answer.kernels, *answer.lost], show, show_rest)
