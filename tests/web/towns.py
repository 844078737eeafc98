"""A host's own table, small enough to know by heart: " Ada" and "Yrok" are its errors."""

LONG_NOTE = "Moved to the old mill by the river, " * 4 + "and then back"
DIRTY = f'name,city,note\n Ada,Leeds,"{LONG_NOTE}"\nBo,Yrok,new\nCy,Hull,old\n'
CLEAN = f'name,city,note\nAda,Leeds,"{LONG_NOTE}"\nBo,York,new\nCy,Hull,old\n'
