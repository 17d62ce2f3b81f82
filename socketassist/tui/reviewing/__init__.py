"""Existing sockets, and the change between two scans."""
