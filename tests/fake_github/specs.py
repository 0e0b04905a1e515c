"""Check traffic against GitHub's published specs in ../shared. Without them, every check passes."""

import json
import re
from functools import cache
from pathlib import Path

from graphql import build_schema, parse, validate

FOLDER = Path(__file__).resolve().parents[3] / "shared" / "github" / "specs"
PRESENT = FOLDER.is_dir()


@cache
def real_schema():
    return build_schema((FOLDER / "graphql/schema.graphql").read_text("utf-8"), assume_valid=True, no_location=True)


@cache
def query_problems(query):
    return [f"GraphQL: {error.message}" for error in validate(real_schema(), parse(query))] if PRESENT else []


def _allow_null(node):
    # OpenAPI 3.0's `nullable` means nothing to a JSON Schema validator.
    return {"anyOf": [{"type": "null"}, node]} if node.get("nullable") is True else node


@cache
def _document(name):
    return json.loads((FOLDER / name).read_text("utf-8"), object_hook=_allow_null)


def _mismatches(document, schema, value, place):
    from jsonschema import Draft202012Validator

    validator = Draft202012Validator(schema | {"components": document["components"]})
    return [f"{place}: {error.json_path}: {error.message[:200]}" for error in validator.iter_errors(value)]


def rest_problems(verb, template, body, status, reply):
    """Operations outside the subset, and statuses that it does not describe, pass."""
    if not PRESENT:
        return []
    document = _document("rest/openapi-subset.json")
    operation = document["paths"].get(template, {}).get(verb.lower(), {})
    if isinstance(body, list) and template.endswith("/labels"):  # Only the prose allows the bare array.
        body = {"labels": body}
    problems = []
    for part, value in ((operation.get("requestBody"), body), (operation.get("responses", {}).get(str(status)), reply)):
        schema = (part or {}).get("content", {}).get("application/json", {}).get("schema")
        if schema and value is not None:
            problems += _mismatches(document, schema, value, f"{verb} {template}")
    return problems


def webhook_problems(event, payload):
    if not PRESENT:
        return []
    name = re.sub("_", "-", f"webhook-{event}-{payload['action']}")
    schema = {"$ref": f"#/components/schemas/{name}"}
    return _mismatches(_document("webhooks/openapi-webhooks-subset.json"), schema, payload, name)
