"""From pasted output to the source: frames, diagnostics, symbols and messages. Start at `tracer.py`."""
