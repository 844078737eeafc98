"""Running the programs that entrants hand in.

`archive` packs and checks a program, and works anywhere. The rest is for Linux: `sandbox` confines one run,
`drops` has it edit a drop, and `service` takes runs from a server.
"""
