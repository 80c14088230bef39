"""The explorer: from any number to the answers behind it."""

from caresnb.explorer.notebook import OpenedReplies as Desk

__all__ = ["Desk"]
