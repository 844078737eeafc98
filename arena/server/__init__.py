"""The Starlette application: routes and sockets over the engine and the store."""
