"""The API's operations, gathered. This is a URLconf of its own, loaded when first asked for."""

from datetime import datetime
from functools import cached_property
from importlib import import_module
from importlib.metadata import version
from typing import Any

from django.urls import path
from ninja import Field, NinjaAPI, Schema
from ninja.operation import Operation

from evalhub.api import errors
from evalhub.api.access import Request, needs
from evalhub.api.models import Scope, Token

MODULES = [
    *("transfer", "jobs", "studies", "ratings", "review", "failures", "sets"),
    *("runs", "outputs", "judges", "decisions", "rollouts"),
]
ERROR = {"type": "object", "properties": {"error": {"type": "string"}}, "required": ["error"]}


class API(NinjaAPI):
    def get_root_path(self, path_params: dict[str, str]) -> str:
        return "/api/"  # Django's `reverse` knows only the pages.

    def get_openapi_operation_id(self, operation: Operation) -> str:
        return f"{operation.view_func.__module__.rpartition('.')[2]}_{operation.view_func.__name__}"

    def get_openapi_schema(self, **options: Any) -> Any:
        return self.described

    @cached_property
    def described(self) -> Any:
        """With each operation's scopes, and the refusals that any may answer with."""
        schema = super().get_openapi_schema()
        scopes = {
            self.get_openapi_operation_id(operation): operation.auth_callbacks[0].scopes  # type: ignore[attr-defined]
            for router in self._get_bound_routers()
            for view in router.path_operations.values()
            for operation in view.operations
        }
        content = {"application/json": {"schema": ERROR}}
        schema["components"]["responses"] = {
            str(status): {"description": meaning, "content": content}
            for status, meaning in errors.MEANINGS.items()
        }
        refusals = {s: {"$ref": f"#/components/responses/{s}"} for s in errors.MEANINGS}
        for methods in schema["paths"].values():
            for each in methods.values():
                each["responses"] = each["responses"] | refusals
                if wanted := scopes.get(each["operationId"]):
                    each["security"] = [{"Bearer": [scope.value]} for scope in wanted]
        return schema


api = API(
    title="evalhub",
    version=version("evalhub"),
    description="A token acts as its person, within its scopes:\n\n"
    + "\n".join(f"- `{scope.value}`: {scope.label}" for scope in Scope),
    docs_url=None,
    auth=needs(Scope.READ),
    parser=errors.StrictJson(),
)
for kind in errors.HANDLED:
    api.add_exception_handler(kind, errors.explain)
for name in MODULES:
    api.add_router("", import_module(f"evalhub.api.{name}").router)


class Me(Schema):
    person: str = Field(validation_alias="person.username")
    role: str = Field(validation_alias="person.role")
    token: str = Field(validation_alias="name")
    scopes: list[Scope]
    expires_at: datetime | None


@api.get("/me", response=Me, auth=needs(), tags=["tokens"])
def me(request: Request) -> Token:
    """Whose token this is, and what it may do."""
    return request.auth


urlpatterns = [path("api/", api.urls)]
