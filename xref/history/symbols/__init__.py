"""History that knows about functions, types and macros."""
