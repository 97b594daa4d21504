"""The tools, prompts and skills that the loop and the MCP server share."""
