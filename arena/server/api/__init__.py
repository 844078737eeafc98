"""HTTP, WebSocket and MCP: reading requests, calling the services, and writing replies."""
