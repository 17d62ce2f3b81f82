"""The 3D workspace: a local web server, and the page in `static/` that it serves. See `server.serve`."""
