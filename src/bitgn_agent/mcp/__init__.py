"""The toolbox and the guard as an MCP server."""
