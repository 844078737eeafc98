"""A complete agent. Run it with `arena play --agent examples/agent.py:Tidy`, and add `--url` for a server."""


class Tidy:
    """A class is instantiated for each episode, so it can keep a plan."""

    def __call__(self, observation):
        if "brief" in observation:  # Only the first observation has it.
            self.plan = (
                {**action, "table": table["name"]}
                for table in observation["brief"]["tables"]
                for action in actions(table)
            )
        return next(self.plan, {"op": "submit"})


def actions(table):
    for rule in table["columns"]:
        if rule.get("trimmed"):
            yield {"op": "standardize", "column": rule["name"], "method": "trim"}
        if "case" in rule:
            yield {"op": "standardize", "column": rule["name"], "method": rule["case"]}
        if rule.get("type") == "date":
            yield {"op": "parse_date", "column": rule["name"]}
    for key in table["unique"]:
        yield {"op": "remove_duplicates", "columns": key or None}
