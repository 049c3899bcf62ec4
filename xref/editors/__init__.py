"""Servers for editors (LSP) and for agents (MCP). They only translate to and from the facade."""
