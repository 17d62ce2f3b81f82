"""Sockets that were made elsewhere, and later scans of a limb."""
