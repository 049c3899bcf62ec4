"""Schema names, such as `aten::add.Tensor`: the entries of operator tables and the `def` calls."""

import re

from xref.model.facts import Located
from xref.trace.formats import rules
from xref.trace.sources import Finding, Sources, Spot

_SCHEMA = re.compile(r"(?:torch\.ops\.)?(\w++)(?:::|\.)(\w++)(?:\.(\w++))?(\(?)")


def find_operator(sources: Sources, text: str) -> Finding:
    schema = _SCHEMA.match(text)
    assert schema
    namespace, name, overload, has_arguments = schema.groups()
    # Without an overload, a profiler means all of them, and a whole schema means the unnamed one.
    wanted = "" if overload == "default" or (has_arguments and not overload) else overload
    entry = re.compile(rf"(?<![\w.])(?:(\w++)::)?{name}(?:\.(\w++))?\(".encode())
    entries = [found for found in sources.declared(name) if _may_be_entry(found)]
    spots = []
    for found in filter(_may_be_entry, sources.current(entries, name)):
        source, line = sources.source(found.path), found.decl.line
        written = entry.search(source.lines[line - 1])
        if not written or wanted not in (None, (written[2] or b"").decode()):
            continue
        table = rules().operator_tables.get(namespace)
        is_in_table = found.path.rpartition("/")[2] == table
        if written[1]:
            is_meant = written[1].decode() == namespace
        else:
            is_meant = is_in_table or f"({namespace})" in source.function_of(line)
        if is_meant:
            tier = 2 * bool(table and not is_in_table) + bool(written[2] and wanted is None)
            spots.append(Spot(found.path, line, True, found.decl.column, tier))
    spots.sort(key=lambda spot: spot.tier)
    if spots and spots[0].tier < 2:
        spots = [spot for spot in spots if spot.tier < 2]
    return Finding(spots).in_doubt(f"{len(spots)} entries fit") if len(spots) > 1 else Finding(spots)


def _may_be_entry(found: Located) -> bool:
    """A rule found it, and no parser."""
    decl = found.decl
    return decl.role == "register" or (decl.is_symbol and decl.kind == "function" and decl.params is None)
