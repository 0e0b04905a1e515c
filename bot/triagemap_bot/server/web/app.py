"""Put the routes together, behind the guard."""

from fastapi import FastAPI, HTTPException
from sqlalchemy.exc import SQLAlchemyError

from triagemap import Model
from triagemap_bot.map_page.routes import map_router
from triagemap_bot.server.web.api import api_routes, model_of
from triagemap_bot.server.web.guard import Guard
from triagemap_bot.server.web.webhook import webhook_routes
from triagemap_bot.server.work.context import Context


def create_app(context: Context) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, token=context.settings.api_token.get_secret_value().strip())
    app.include_router(webhook_routes(context))
    app.include_router(api_routes(context))

    def mapped_model(owner: str, name: str) -> Model:
        return model_of(context, f"{owner}/{name}")

    app.include_router(map_router(mapped_model), prefix="/maps/{owner}/{name}")

    @app.api_route("/healthz", methods=["GET", "HEAD"])
    def health() -> dict[str, str]:
        """Healthy means able to store a delivery. GitHub may be down, since jobs wait for it."""
        try:
            context.registry.get(0)
        except SQLAlchemyError:
            raise HTTPException(503, "The database does not answer.") from None
        return {"status": "ok"}

    return app
