"""A solver for a drop folder: arena play --agent 'cmd:python examples/solve.py {dir}'"""

import json
import sys
from pathlib import Path

import pandas as pd

folder = Path(sys.argv[1])
brief = json.loads((folder / "brief.json").read_text(encoding="utf-8"))

for table in brief["tables"]:
    path = folder / table["file"]
    # As text, so that 007 keeps its zeros and NA stays a word.
    frame = pd.read_csv(path, dtype=str, keep_default_na=False, index_col=table["row_id"])

    for rule in table["columns"]:
        cells = frame[rule["name"]].str.split().str.join(" ")
        if rule.get("case") == "lowercase":
            cells = cells.str.lower()
        if "allowed" in rule:
            spellings = {str(value).casefold(): str(value) for value in rule["allowed"]}
            cells = cells.str.casefold().map(spellings).fillna(cells)
        frame[rule["name"]] = cells

    # Of the rows that share a key, keep the fullest. An empty key is the whole row.
    frame = frame.loc[frame.eq("").sum(axis=1).sort_values(kind="stable").index]
    for key in table["unique"] or [[]]:
        has_key = frame[key].ne("").all(axis=1)
        frame = frame[~(frame.duplicated(key or None) & has_key)]

    frame.to_csv(path)
