"""MySQL's errors by number."""

from typing import Any

from agent_envs.envs.db.engine import DATABASE, SqlError

_FULL_GROUP_BY = "this is incompatible with sql_mode=only_full_group_by"
_ERRORS = {
    1044: ("42000", "Access denied for this user to {}"),
    1048: ("23000", "Column '{}' cannot be null"),
    1050: ("42S01", "Table '{}' already exists"),
    1051: ("42S02", "Unknown table '{}'"),
    1052: ("23000", "Column '{}' in {} is ambiguous"),
    1054: ("42S22", "Unknown column '{}' in '{}'"),
    1055: (
        "42000",
        "Expression #{} of {} is not in GROUP BY clause and contains nonaggregated column '{}' which is not "
        f"functionally dependent on columns in GROUP BY clause; {_FULL_GROUP_BY}",
    ),
    1056: ("42000", "Can't group on '{}'"),
    1060: ("42S21", "Duplicate column name '{}'"),
    1064: (
        "42000",
        "You have an error in your SQL syntax; check the manual that corresponds to your MySQL server version for "
        "the right syntax to use near '{}' at line {}",
    ),
    1065: ("42000", "Query was empty"),
    1066: ("42000", "Not unique table/alias: '{}'"),
    1090: ("42000", "You can't delete all columns with ALTER TABLE; use DROP TABLE instead"),
    1091: ("42000", "Can't DROP '{}'; check that column/key exists"),
    1093: ("HY000", "You can't specify target table '{}' for update in FROM clause"),
    1096: ("HY000", "No tables used"),
    1101: ("42000", "BLOB, TEXT, GEOMETRY or JSON column '{}' can't have a default value"),
    1109: ("42S02", "Unknown table '{}' in MULTI DELETE"),
    1110: ("42000", "Column '{}' specified twice"),
    1111: ("HY000", "Invalid use of group function"),
    1114: ("HY000", "The table is full"),
    1136: ("21S01", "Column count doesn't match value count at row {}"),
    1140: (
        "42000",
        "In aggregated query without GROUP BY, expression #{} of {} contains nonaggregated column '{}'; "
        + _FULL_GROUP_BY,
    ),
    1142: ("42000", "Command denied to this user for table '{}'"),
    1146: ("42S02", f"Table '{DATABASE}.{{}}' doesn't exist"),
    1170: ("42000", "BLOB/TEXT column '{}' used in key specification without a key length"),
    1172: ("42000", "Result consisted of more than one row"),
    1191: ("HY000", "Can't find FULLTEXT index matching the column list"),
    1210: ("HY000", "Incorrect arguments to {}"),
    1221: ("HY000", "Incorrect usage of UPDATE and {}"),
    1222: ("21000", "The used SELECT statements have a different number of columns"),
    1227: ("42000", "Access denied; you need (at least one of) the FILE privilege(s) for this operation"),
    1235: ("42000", "This version of MySQL doesn't yet support '{}'"),
    1241: ("21000", "Operand should contain {} column(s)"),
    1242: ("21000", "Subquery returns more than 1 row"),
    1248: ("42000", "Every derived table must have its own alias"),
    1253: ("42000", "COLLATION '{}' is not valid for CHARACTER SET 'utf8mb4'"),
    1260: ("HY000", "A row was cut by GROUP_CONCAT()"),
    1264: ("22003", "Out of range value for column '{}' at row 1"),
    1265: ("01000", "Data truncated for column '{}' at row 1"),
    1273: ("HY000", "Unknown collation: '{}'"),
    1288: ("HY000", "The target table {} of the statement is not updatable"),
    1292: ("22007", "{} value: '{}'"),
    1301: ("HY000", "A value or row is larger than the limit of {:,} bytes"),
    1305: ("42000", f"FUNCTION {DATABASE}.{{}} does not exist"),
    1347: ("HY000", f"'{DATABASE}.{{}}' is not VIEW"),
    1353: (
        "HY000",
        "In definition of view, derived table or common table expression, SELECT list and column names list have "
        "different column counts",
    ),
    1364: ("HY000", "Field '{}' doesn't have a default value"),
    1365: ("22012", "Division by 0"),
    1366: ("HY000", "Incorrect {} value: '{}' for column '{}' at row {}"),
    1406: ("22001", "Data too long for column '{}' at row 1"),
    1411: ("HY000", "Incorrect datetime value: '{}' for function str_to_date"),
    1427: ("42000", "For float(M,D), double(M,D) or decimal(M,D), M must be >= D (column '')."),
    1525: ("HY000", "Incorrect {} value: '{}'"),
    1582: ("42000", "Incorrect parameter count in the call to native function '{}'"),
    1583: ("42000", "Incorrect parameters in the call to native function '{}'"),
    1584: ("42000", "Incorrect parameters in the call to stored function `{}`"),
    1630: (
        "42000",
        f"FUNCTION {DATABASE}.{{}} does not exist. Check the 'Function Name Parsing "
        "and Resolution' section in the Reference Manual",
    ),
    1690: ("22003", "{} value is out of range"),
    3024: ("HY000", "Query execution was interrupted, maximum statement execution time exceeded"),
    3029: (
        "HY000",
        "Expression #{} of ORDER BY contains aggregate function and applies to the result of a non-aggregated query",
    ),
    3065: (
        "HY000",
        "Expression #{} of ORDER BY clause is not in SELECT list, references column '{}' which is not in SELECT "
        "list; this is incompatible with DISTINCT",
    ),
    3066: (
        "HY000",
        "Expression #{} of ORDER BY clause is not in SELECT list, contains aggregate function; this is incompatible "
        "with DISTINCT",
    ),
    3141: ("22032", "Invalid JSON text in argument 1 to function {}."),
    3143: ("42000", "Invalid JSON path expression. The error is around character position {}."),
    3157: ("22032", "The JSON document exceeds the maximum depth."),
    3158: ("22032", "JSON documents may not contain NULL member names."),
    3573: ("HY000", "Recursive Common Table Expression '{}' should contain a UNION"),
    3575: (
        "HY000",
        "Recursive Common Table Expression '{}' can contain neither aggregation nor window functions in "
        "recursive query block",
    ),
    3579: ("HY000", "Window name '{}' is not defined."),
    3584: ("HY000", "Window '<unnamed window>': frame start cannot be UNBOUNDED FOLLOWING."),
    3585: ("HY000", "Window '<unnamed window>': frame end cannot be UNBOUNDED PRECEDING."),
    3586: ("HY000", "Window '<unnamed window>': frame start or end is negative, NULL or of non-integral type"),
    3587: (
        "HY000",
        "Window '<unnamed window>' with RANGE N PRECEDING/FOLLOWING frame requires exactly one ORDER BY expression, "
        "of numeric or temporal type",
    ),
    3592: (
        "HY000",
        "Window '<unnamed window>': ORDER BY or PARTITION BY uses legacy position indication which is not supported, "
        "use expression.",
    ),
    3593: ("HY000", "You cannot use the window function '{}' in this context.'"),
    3594: ("HY000", "You cannot use the alias '{}' of an expression containing a window function in this context.'"),
    3636: (
        "HY000",
        "Recursive query aborted after 1001 iterations. Try increasing @@cte_max_recursion_depth to a larger value.",
    ),
    3685: ("HY000", "Illegal argument to a regular expression."),
    3686: ("HY000", "Index out of bounds in regular expression search."),
    3688: ("HY000", "Syntax error in regular expression."),
    3691: ("HY000", "Mismatched parenthesis in regular expression."),
    3693: ("HY000", "The maximum is less than the minumum in a {{min,max}} interval."),
    3696: ("HY000", "The regular expression contains an unclosed bracket expression."),
    3697: ("HY000", "The regular expression contains an [x-y] character range where x comes after y."),
    3699: ("HY000", "Timeout exceeded in regular expression match."),
    3854: ("HY000", "Cannot convert string '{}' from binary to utf8mb4"),
    3995: ("HY000", "Character set 'utf8mb4_0900_ai_ci' cannot be used in conjunction with 'binary' in call to {}."),
    6037: ("HY000", "'QUALIFY clause' can be used only if the hypergraph optimizer is enabled."),
}


def error(code: int, *details: object) -> SqlError:
    state, message = _ERRORS[code]
    return SqlError(code, state, message.format(*details))


class Malformed(Exception):
    """A syntax error that sqlglot let through, found near this text."""


class Warned(Exception):
    """A MySQL warning: a read goes on with `fallback`, and a write fails, as in strict mode."""

    def __init__(self, fallback: Any, code: int, *details: object) -> None:
        self.fallback = fallback
        self.code = code
        self.details = details
