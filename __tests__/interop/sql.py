"""Runs the statements on standard input in one engine, and prints each one's rows as JSON."""

import json
import sys

statements = json.load(sys.stdin)
if sys.argv[1] == "DuckDB":
    import duckdb

    database = duckdb.connect(config={"autoinstall_known_extensions": False})

    def rows(sql):
        cursor = database.execute(sql)
        return [dict(zip([column[0] for column in cursor.description], row)) for row in cursor.fetchall()]
else:
    from chdb.session import Session

    database = Session()

    def rows(sql):
        return [json.loads(line) for line in database.query(sql, "JSONEachRow").bytes().splitlines()]


print(json.dumps([rows(sql) for sql in statements]))
