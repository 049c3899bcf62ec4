"""A frame as an agent reads it."""

from xref.model.traces import Frame

_LONGEST_TEXT = 200
_MOST_PLACES = 4


def frame_text(frame: Frame) -> str:
    text = frame.demangled or frame.text.strip()
    rows = [f"line {frame.line}: {text[:_LONGEST_TEXT]}{'…' * (len(text) > _LONGEST_TEXT)}"]
    for place in frame.places[:_MOST_PLACES]:
        doubt = " (possible)" if place.confidence == "possible" else ""
        function = f" in {place.function[:_LONGEST_TEXT]}" if place.function else ""
        code = place.code[place.line - place.first_line].strip()
        rows.append(f"  {place.path}:{place.line}:{place.column}{doubt}{function}: {code}")
    if len(frame.places) > _MOST_PLACES:
        rows.append(f"  (and {len(frame.places) - _MOST_PLACES} more)")
    if frame.note or not frame.places:
        rows.append(f"  ({frame.note or 'not in this tree'})")
    return "\n".join(rows)
