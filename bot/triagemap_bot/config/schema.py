"""The config's JSON Schema. `python -m triagemap_bot.config.schema > docs/config.schema.json` publishes it."""

import json

from pydantic.json_schema import GenerateJsonSchema

from triagemap_bot.config.options import Config


def schema_text() -> str:
    return json.dumps({"$schema": GenerateJsonSchema.schema_dialect} | Config.model_json_schema(), indent=2) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
