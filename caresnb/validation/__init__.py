"""How good the instruments are: judges against people, and intervals against a known truth."""
