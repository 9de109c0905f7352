"""The JSON Schema of report.json. `python -m reportgen.schema` prints it."""

import msgspec

from reportgen.report import Report


def report_schema() -> str:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Report)}
    return msgspec.json.format(msgspec.json.encode(schema).decode())


if __name__ == "__main__":
    print(report_schema())
