"""Check, price and execute a GraphQL request."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from graphql import (
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLError,
    build_schema,
    execute_sync,
    get_operation_ast,
    parse,
    validate,
    value_from_ast_untyped,
)

from tests.fake_github import specs
from tests.fake_github.graph_nodes import Graph, problem
from tests.fake_github.loading import stamp

MAX_NODES = 500_000


@cache
def schema(enterprise=False):
    lines = Path(__file__).with_name("schema.graphql").read_text().splitlines()
    return build_schema("\n".join(line for line in lines if not (enterprise and line.endswith("# newer"))))


@cache
def _checked(query, enterprise):
    document = parse(query)
    return document, validate(schema(enterprise), document)


def price(document, variables):
    """(points, nodes) by GitHub's formula. Raises where a page size breaks its rules."""
    fragments = {part.name.value: part for part in document.definitions if isinstance(part, FragmentDefinitionNode)}

    def fields(parent):
        for selection in parent.selection_set.selections if parent.selection_set else ():
            if isinstance(selection, FieldNode):
                yield selection
            else:
                spread = isinstance(selection, FragmentSpreadNode)
                yield from fields(fragments[selection.name.value] if spread else selection)

    def connections(parent, copies):
        for field in fields(parent):
            sizes = [argument for argument in field.arguments or () if argument.name.value in ("first", "last")]
            size = value_from_ast_untyped(sizes[0].value, variables) if sizes else None
            if sizes or any(child.name.value == "nodes" for child in fields(field)):
                if not isinstance(size, int) or not 1 <= size <= 100:
                    raise problem("EXCESSIVE_PAGINATION", f"`{field.name.value}` needs a `first` or `last` of 1-100.")
                yield copies, copies * size
            yield from connections(field, copies * (size or 1))

    found = list(connections(get_operation_ast(document), 1))
    return max(1, int(sum(fetches for fetches, _ in found) / 100 + 0.5)), sum(nodes for _, nodes in found)


def answer(fake, request):
    """The reply's body."""
    query, variables = request.body["query"], request.body.get("variables") or {}
    try:
        document, mistakes = _checked(query, fake.enterprise)
        if fake.validate:
            fake.violations += specs.query_problems(query)
        if mistakes:
            if not fake.enterprise:
                fake.violations += [f"The fake's schema.graphql rejects a query: {mistakes[0].message}"]
            return {"errors": [{"message": m.message, "extensions": {"code": "undefinedField"}} for m in mistakes]}
        points, nodes = price(document, variables)
        if nodes > MAX_NODES:
            raise problem("MAX_NODE_LIMIT_EXCEEDED", f"This query requests up to {nodes:,} possible nodes.")
    except GraphQLError as error:
        fake.violations.append(error.message)
        return {"errors": [_formatted(error)]}
    fake.limits.check_weight(nodes)
    quota = fake.limits.spend(request, points)
    root = Graph(fake, request.token).root()
    root["rateLimit"] = quota and quota | {
        "cost": points,
        "resetAt": stamp(datetime.fromtimestamp(quota["reset"], UTC)),
    }
    if request.fault and request.fault.kind == "partial":
        options = {"middleware": [_failing(request.fault.field)]}
    else:
        options = {}
    result = execute_sync(schema(fake.enterprise), document, root, variable_values=variables, **options)
    errors = {"errors": [_formatted(error) for error in result.errors]} if result.errors else {}
    return {"data": result.data} | errors


def _failing(field):
    def middleware(resolve, parent, info, **arguments):
        if info.field_name == field:
            raise problem("RESOURCE_LIMITS_EXCEEDED", "Resource limits for this query exceeded.")
        return resolve(parent, info, **arguments)

    return middleware


def _formatted(error):
    return {"type": (error.extensions or {}).get("type"), "path": error.path, "message": error.message}
