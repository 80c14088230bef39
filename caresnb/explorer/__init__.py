"""The explorer: from any number to the answers behind it."""

from caresnb.explorer.notebook import Desk
from caresnb.explorer.opening import explore

__all__ = ["Desk", "explore"]
