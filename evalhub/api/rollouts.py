"""Aliases, events and rollouts. Paths are relative to /api/.

An operation names its scope, `@router.get("/aliases/{alias}", auth=needs(Scope.APP))`, with
`needs`, `Request` and `actor` from evalhub.api.access and `Scope` from evalhub.api.models.
Without `auth=`, it takes `read`. BadInput becomes a 400, and evalhub.api.paging pages a list.
"""

from ninja import Router

router = Router(tags=["rollouts"])
