"""Measuring a socket on its limb, and flagging what deviates."""
