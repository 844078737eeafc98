"""The value parsers: pure functions of one cell. A reader answers None rather than guess."""
