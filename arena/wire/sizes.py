"""How much one message may hold."""

LARGEST_MESSAGE = 16 << 20
TOO_LARGE = "The action is too large for the server. Split it into several steps."
