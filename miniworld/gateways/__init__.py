"""The doors of a world: the owner's socket, WebSocket, telnet, the browser and MCP."""
