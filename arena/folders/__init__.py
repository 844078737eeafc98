"""A drop as a folder of CSV files, for programs that know nothing of the protocol.

`writing` makes the folder, `command` runs a program, and `reading` turns the files that it left into actions.
None of the three knows how the others are used. `agent` joins them into an agent.
"""
