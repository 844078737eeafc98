"""For each task, a full repair in its own dialect. Each sees only the observations of a `Play`."""

import json
import math
import statistics


def flat(action_type, column=None, **fields):
    return {"action_type": action_type, "column": column, **fields}


def bench(action_type, column=None, **params):
    return {"action_type": action_type, "params": {"column": column, **params}}


def column_of(play, name):
    return [row[name] for row in play.seen["current_data"]]


def impossible_ages(play):
    ages = enumerate(column_of(play, "age"))
    return flat("drop_rows", row_indices=[at for at, age in ages if not 16 <= age <= 100])


def fix_types(play):
    for column, to in {"id": "int", "age": "int", "salary": "float"}.items():
        yield flat("convert_type", column, target_type=to)


def handle_missing(play):
    yield flat("remove_duplicates")
    median = statistics.median(age for age in column_of(play, "age") if age is not None)
    for column, value in {"age": str(math.floor(median + 0.5)), "visits": "0", "status": "unknown"}.items():
        yield flat("fill_missing", column, value=value)


def outlier_cleanup(play):
    yield impossible_ages(play)
    for column, mend in {"salary": abs, "score": lambda score: min(max(score, 0), 100)}.items():
        for value in set(column_of(play, column)):
            if mend(value) != value:
                yield flat("replace_value", column, old_value=str(value), new_value=str(mend(value)))


def full_pipeline(play):
    yield flat("remove_duplicates", subset_columns=["id"])
    yield flat("convert_type", "age", target_type="int")
    yield impossible_ages(play)
    for column, method in [("name", "trim"), ("name", "title_case"), ("email", "lowercase")]:
        yield flat("standardize", column, method=method)
    yield flat("fill_missing", "balance", value="0")
    yield flat("replace_value", "status", old_value="N/A", new_value="unknown")
    yield flat("parse_date", "joined_on")


def commands(text):
    return lambda play: [{"command": line.strip()} for line in text.split(";")]


def hr_reconciliation(play):
    yield from commands(
        r"""remove_duplicates employee_id; parse_date hire_date;
        standardize first_name trim; standardize first_name name;
        standardize last_name trim; standardize last_name name;
        normalize_category department; normalize_category status; fill_missing status unknown;
        replace_pattern email ^[^@]*@?$|^@.*;
        limit_range salary 25000 300000; fill_missing salary median;
        limit_range performance_rating 1 5; fill_missing performance_rating mode;
        view failing=employees.manager_id:references columns=manager_id"""
    )(play)
    strangers = [json.loads(line)[1] for line in play.seen["last_result"].splitlines()[2:]]
    yield {"command": f"map_values manager_id {json.dumps(dict.fromkeys(strangers))}"}
    yield {"command": "submit"}


def analyst(play):
    names = ("standardize_name", "convert_type", "fix_date_format", "remove_duplicates", "fill_missing")
    return (flat(name) for name in names if play.seen["remaining_errors"])


def easy_001(play):
    yield bench("drop_duplicates")
    for column, strategy in {"age": "median", "city": "mode", "total_spent": "mean"}.items():
        yield bench("fill_missing", column, strategy=strategy)
    yield bench("submit")


def medium_001(play):
    yield bench("normalize_text", "name", operations=["trim", "title_case"])
    for column, to in {
        "email": "email",
        "phone": "phone",
        "hire_date": "date",
        "bonus": "percentage",
    }.items():
        yield bench("standardize_format", column, format_type=to)
    yield bench("validate_range", "age", min_value=16, max_value=100)
    yield bench("validate_range", "salary", min_value=25000, max_value=300000)
    for column, strategy in {"age": "median", "salary": "median", "department": "mode"}.items():
        yield bench("fill_missing", column, strategy=strategy)
    yield bench("submit")


def hard_001(play):
    for column in ("order_date", "ship_date"):
        yield bench("standardize_format", column, format_type="date")
    for column in ("unit_price", "total"):
        yield bench("standardize_format", column, format_type="currency")
    yield bench("infer_values", "total", method="formula", reference_columns=["quantity", "unit_price"])
    yield bench("infer_values", "category", method="lookup", reference_columns=["product"])
    yield bench("drop_duplicates", subset=["order_id"])
    for issue in play.seen["detected_issues"]:
        for row in issue["row_ids"] * (issue["type"] == "not_before"):
            yield bench("flag_invalid", row_id=row, reason="Shipped before it was ordered")
    yield bench("detect_outliers", "shipping_cost", method="iqr")
    yield bench("fill_missing", "shipping_cost", strategy="median")
    yield bench("fill_missing", "region", strategy="mode")
    yield bench("submit")


def vectors(*actions):
    return lambda play: [{"action": action} for action in (*actions, [8])]


SOLUTIONS = {
    "fix_types": fix_types,
    "handle_missing": handle_missing,
    "outlier_cleanup": outlier_cleanup,
    "full_pipeline": full_pipeline,
    "customer_contacts": commands(
        """standardize name trim; standardize name name; standardize city trim; standardize city title_case;
        remove_duplicates id; parse_date signup_date; submit"""
    ),
    "sales_transactions": commands(
        """remove_duplicates transaction_id; normalize_category product_name; normalize_category region;
        convert_type quantity int; limit_range quantity 1 absolute; standardize_format unit_price currency;
        infer_values category product_name; infer_values unit_price product_name;
        drop_missing customer_id; fill_missing quantity median; submit"""
    ),
    "hr_reconciliation": hr_reconciliation,
    "analyst_easy": analyst,
    "analyst_medium": analyst,
    "analyst_hard": analyst,
    "easy_001": easy_001,
    "medium_001": medium_001,
    "hard_001": hard_001,
    "gym_easy": vectors([0], [2, 1, 0], [2, 2, 0], [2, 3, 1], [2, 4, 1]),
    "gym_medium": vectors([5, 1], [4, 2], [3, 3, 0, 0], [3, 4, 0, 1], [4, 5]),
    "gym_hard": vectors(
        [4, 0], [5, 3], [0], [2, 2, 1], [7, 0, 0, 0, 1], [4, 1], [3, 2, 0, 0], [1, 1], [0], [6, 3]
    ),
}
