"""Declaring an HTTP endpoint once. Its routing, its checks and its part of `/openapi.json` follow from that.

    routes = Routes()

    @routes.add("POST /tournaments/{id}/extend", "Move the round's deadline", access="host")
    async def extend(call: Call, plan: Plan, body: Extension) -> TournamentInfo: ...

A handler takes a `Call`, and any of three parameters that are filled in by name: `body` and `query`, decoded
as their annotations say, and `plan`, the tournament that `{id}` names. What it returns is sent as JSON,
unless it is a `Response`.
"""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Literal, TypeVar, get_type_hints

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from arena.server.api.auth import is_host, require_host, require_published, require_runner
from arena.server.api.bodies import Call, respond
from arena.server.api.middleware import caller_of
from arena.server.api.origins import is_cross_site
from arena.server.services import services_of

Handler = Callable[..., Awaitable[object]]
HandlerT = TypeVar("HandlerT", bound=Handler)

Access = Literal[
    "anyone",
    "player",  # Anyone but another site's page. The episode service checks tokens and keys.
    "more_for_host",  # Anyone, but the handler keeps some of its answers for the host.
    "published",  # The host once the tournament has ended, and anyone once it is published.
    "entrant",  # The handler checks the bearer, which is an entrant's token.
    "runner",  # A runner token, or the host's.
    "host",
]
Cost = Literal[
    "public",  # Charged to the address at once, unless it is the host's request.
    "play",  # Charged by the episode service, which finds out whether an entrant is asking.
    "probe",  # Never refused for its rate.
]


class Endpoint(Struct, frozen=True, kw_only=True):
    """`body`, `query` and `reply` are types. `media` names what else than JSON may come back."""

    method: str
    path: str
    summary: str
    access: Access
    cost: Cost
    body_limit: str
    body: Any
    query: Any
    reply: Any
    media: tuple[str, ...]
    # By status: a description, and the type of the reply or None.
    other_replies: Mapping[int, tuple[str, Any]]


class EndpointRoute(Route):
    def __init__(self, declared: Endpoint, handler: Handler) -> None:
        self.declared = declared
        self._handler = handler
        self._parameters = get_type_hints(handler).keys()
        super().__init__(declared.path, self._serve, methods=[declared.method], name=handler.__name__)

    async def _serve(self, request: Request) -> Response:
        declared = self.declared
        call = await admit(request, declared.access, declared.cost, declared.body_limit)
        if declared.access == "runner":
            await require_runner(call)
        arguments: dict[str, object] = {}
        if "query" in self._parameters:
            arguments["query"] = call.read_query(declared.query)
        if "plan" in self._parameters or declared.access == "published":
            plan = await call.services.repository.plan(request.path_params["id"])
            if declared.access == "published":
                await require_published(call, plan)
            arguments["plan"] = plan
        if "body" in self._parameters:
            arguments["body"] = await call.read_body(declared.body)
        reply = await self._handler(call, **arguments)
        return reply if isinstance(reply, Response) else respond(reply)


class Routes(list[BaseRoute]):
    """The routes of one module, in the order in which they are matched."""

    def add(
        self,
        route: str,
        summary: str,
        *,
        access: Access,
        cost: Cost = "public",
        body_limit: str = "message_mib",
        body: Any = None,
        query: Any = None,
        reply: Any = None,
        media: tuple[str, ...] = (),
        other_replies: Mapping[int, tuple[str, Any]] | None = None,
    ) -> Callable[[HandlerT], HandlerT]:
        """Return a decorator that serves `route`, such as `"GET /tasks"`. A handler may have several.

        `body`, `query` and `reply` come from the handler's annotations. Pass them only for one that reads
        the request, or builds its `Response`, by itself. `body_limit` names a field of `ServerLimits`.
        """
        method, path = route.split()

        def declare(handler: HandlerT) -> HandlerT:
            hints = get_type_hints(handler)
            returned = None if hints["return"] is Response else hints["return"]
            declared = Endpoint(
                method=method,
                path=path,
                summary=summary,
                access=access,
                cost=cost,
                body_limit=body_limit,
                body=hints.get("body", body),
                query=hints.get("query", query),
                reply=returned or reply,
                media=media,
                other_replies=other_replies or {},
            )
            self.append(EndpointRoute(declared, handler))
            return handler

        return declare


async def admit(request: Request, access: Access, cost: Cost, body_limit: str = "message_mib") -> Call:
    """Charge for a request, wait its turn and check its caller. Raises `ArenaError` or `HTTPException`."""
    call = Call(request, caller_of(request), services_of(request), body_limit)
    if cost != "play" and is_host(call):
        call.caller.is_paid = True
    elif cost == "probe":
        call.services.limiter.admit_probe(call.caller)
        await call.caller.take_turn()
    # An entrant's or a runner's token pays for itself, as it is checked.
    elif cost == "public" and access not in ("entrant", "runner"):
        call.services.limiter.charge_public(call.caller)
        await call.caller.take_turn()
    if access == "host":
        require_host(call)
    if access == "player" and is_cross_site(request.headers):
        raise HTTPException(403, "A page of another site may not play over HTTP. Use /ws")
    return call
