"""The open route that GitHub posts to: verify the signature, store the job, and only then answer 202."""

import hmac
import logging
from tempfile import SpooledTemporaryFile

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from triagemap_bot.server import metrics
from triagemap_bot.server.logs import log
from triagemap_bot.server.web.deliveries import jobs_of
from triagemap_bot.server.work.context import Context
from triagemap_bot.triage.events import EventError

MAX_BODY = 25 * 2**20
_IN_MEMORY = 2**18


def webhook_routes(context: Context) -> APIRouter:
    routes = APIRouter()
    secret = context.settings.webhook_secret.get_secret_value().encode()

    def store(event: str, body: bytes) -> int:
        try:
            jobs = jobs_of(event, body, is_app=context.access.is_app)
        except EventError as error:
            raise HTTPException(400, str(error)) from None
        for job, key in jobs:
            context.queue.add(job, key)
        if jobs:
            context.queue.flush()
        return len(jobs)

    @routes.post("/webhook")
    async def webhook(request: Request) -> JSONResponse:
        try:
            body = await _signed_body(request, secret)
            jobs = await run_in_threadpool(store, request.headers.get("x-github-event", ""), body)
        except HTTPException as refusal:
            metrics.DELIVERIES.labels(refusal.status_code).inc()
            log("delivery refused", logging.WARNING, status=refusal.status_code, reason=refusal.detail)
            raise
        metrics.DELIVERIES.labels(202).inc()
        return JSONResponse({"jobs": jobs}, 202)

    return routes


async def _signed_body(request: Request, secret: bytes) -> bytes:
    """Until its signature is proved, a body of any size costs little memory."""
    too_large = HTTPException(413, "The body is larger than GitHub's limit of 25 MB.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY:
        raise too_large
    digest = hmac.new(secret, digestmod="sha256")
    with SpooledTemporaryFile(_IN_MEMORY) as spool:
        try:
            async for chunk in request.stream():
                if spool.tell() + len(chunk) > MAX_BODY:
                    raise too_large
                digest.update(chunk)
                spool.write(chunk)
        except ClientDisconnect:
            raise HTTPException(400, "The body was cut short.") from None
        given = request.headers.get("x-hub-signature-256", "")
        if not hmac.compare_digest(given.encode(), f"sha256={digest.hexdigest()}".encode()):
            raise HTTPException(401, "X-Hub-Signature-256 is missing or wrong. Check the webhook's secret.")
        spool.seek(0)
        return spool.read()
