"""Rate limits, and faults to order."""

import re
from collections import defaultdict
from dataclasses import dataclass

from tests.fake_github.state import RefusedError

FAULTS = {
    "502": "refuse with a 502",
    "504": "refuse with a 504",
    "502-after": "do it, then answer 502",
    "timeout-after": "do it, then hang for `seconds` and close the connection",
    "primary": "the hourly limit, for `seconds`: 403 from REST, and 200 with RATE_LIMITED from GraphQL",
    "primary-other-shape": "the same, but 429 from REST, and RATE_LIMIT with points left from GraphQL",
    "secondary": "403, with Retry-After if `seconds` is given",
    "secondary-200": "the same as a GraphQL error with HTTP 200",
    "forbidden": "403 for a missing permission",
    "partial": "GraphQL nulls every `field`, and adds errors",
    "none": "only call `before`",
}
SECONDARY = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."


@dataclass
class Fault:
    kind: str
    on: str = ""
    """A regular expression, searched in a request's `VERB /path`, or `POST /graphql OperationName`."""
    times: float = 1
    skip: int = 0
    seconds: float = 0
    field: str = "labels"
    before: object = None
    """Called just before the request is handled, to stage a race."""

    def strikes(self, request):
        if self.times <= 0 or not re.search(self.on, request.line):
            return False
        self.skip -= 1
        self.times -= self.skip < 0
        return self.skip < 0

    def refuse(self, request, now):
        if self.kind in ("502", "504"):
            raise RefusedError(int(self.kind), "Server Error")
        if self.kind == "forbidden":
            raise RefusedError(403, "Resource not accessible by integration")
        if self.kind.startswith("primary"):
            raise _primary(request, now + (self.seconds or 3600), other_shape=self.kind != "primary")
        if self.kind.startswith("secondary"):
            headers = {"retry-after": int(self.seconds)} if self.seconds else {}
            if self.kind == "secondary-200":
                raise RefusedError(200, {"errors": [{"message": SECONDARY}]}, headers)
            raise RefusedError(403, SECONDARY, headers)


def _primary(request, reset, other_shape=False):
    message = "API rate limit exceeded for installation."
    headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(reset)}
    if not request.is_graphql:
        return RefusedError(429 if other_shape else 403, message, headers)
    if other_shape:
        error = {"type": "RATE_LIMIT", "code": "graphql_rate_limit", "message": message}
        return RefusedError(200, {"errors": [error]}, headers | {"x-ratelimit-remaining": 3})
    return RefusedError(200, {"errors": [{"type": "RATE_LIMITED", "message": message}]}, headers)


class Limits:
    """Those of a workflow's GITHUB_TOKEN, for each token or installation. None switches one off."""

    def __init__(self, clock):
        self.points_per_hour = self.requests_per_hour = 1000
        self.writes_per_minute, self.writes_per_hour = 80, 500
        self.nodes_before_timeout = None
        """A query that asks for more nodes gets a 502, as one that runs for 10 s does."""
        self._clock = clock
        self._hours = {}
        self._writes = defaultdict(list)

    def switch_off(self):
        self.points_per_hour = self.requests_per_hour = self.writes_per_minute = self.writes_per_hour = None

    def check_weight(self, nodes):
        if self.nodes_before_timeout is not None and nodes > self.nodes_before_timeout:
            raise RefusedError(502, "Something went wrong while executing your query. This may be a timeout.")

    def spend(self, request, cost):
        limit = self.points_per_hour if request.is_graphql else self.requests_per_hour
        quota = None
        if limit is not None:
            resource = "graphql" if request.is_graphql else "core"
            reset, used = self._hours.get((request.token.account, resource), (0, 0))
            if self._clock() >= reset:
                reset, used = int(self._clock()) + 3600, 0
            if used + cost > limit:
                raise _primary(request, reset)
            self._hours[request.token.account, resource] = reset, used + cost
            quota = {"limit": limit, "remaining": limit - used - cost, "used": used + cost, "reset": reset}
            request.reply_headers |= {f"x-ratelimit-{name}": value for name, value in quota.items()}
            request.reply_headers["x-ratelimit-resource"] = resource
        request.points = cost if request.is_graphql else 0
        return quota

    def count_write(self, request):
        moments = self._writes[request.token.account]
        for limit, span in ((self.writes_per_minute, 60), (self.writes_per_hour, 3600)):
            if limit is not None and len(moments) >= limit and (wait := moments[-limit] + span - self._clock()) > 0:
                raise RefusedError(403, SECONDARY, {"retry-after": int(wait) + 1})
        moments.append(self._clock())
